from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Markup(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    MARKUP_UNSPECIFIED: _ClassVar[Markup]
    MARKUP_TEXT: _ClassVar[Markup]
    MARKUP_HTML: _ClassVar[Markup]
    MARKUP_XML: _ClassVar[Markup]

class OptionSources(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    OPTION_SOURCES_UNSPECIFIED: _ClassVar[OptionSources]
    OPTION_SOURCES_MODEL: _ClassVar[OptionSources]
    OPTION_SOURCES_TABLE: _ClassVar[OptionSources]
    OPTION_SOURCES_BOTH: _ClassVar[OptionSources]

class LinkKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    LINK_KIND_UNSPECIFIED: _ClassVar[LinkKind]
    LINK_KIND_PHRASE: _ClassVar[LinkKind]
    LINK_KIND_TERM: _ClassVar[LinkKind]
    LINK_KIND_PLACEHOLDER: _ClassVar[LinkKind]
    LINK_KIND_COPY: _ClassVar[LinkKind]
    LINK_KIND_INSERTION: _ClassVar[LinkKind]
    LINK_KIND_OMISSION: _ClassVar[LinkKind]
MARKUP_UNSPECIFIED: Markup
MARKUP_TEXT: Markup
MARKUP_HTML: Markup
MARKUP_XML: Markup
OPTION_SOURCES_UNSPECIFIED: OptionSources
OPTION_SOURCES_MODEL: OptionSources
OPTION_SOURCES_TABLE: OptionSources
OPTION_SOURCES_BOTH: OptionSources
LINK_KIND_UNSPECIFIED: LinkKind
LINK_KIND_PHRASE: LinkKind
LINK_KIND_TERM: LinkKind
LINK_KIND_PLACEHOLDER: LinkKind
LINK_KIND_COPY: LinkKind
LINK_KIND_INSERTION: LinkKind
LINK_KIND_OMISSION: LinkKind

class TranslateRequest(_message.Message):
    __slots__ = ("segments", "target_language", "source_language", "model", "glossary", "beam", "option_sources", "plans", "formality", "syntax")
    SEGMENTS_FIELD_NUMBER: _ClassVar[int]
    TARGET_LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    SOURCE_LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    GLOSSARY_FIELD_NUMBER: _ClassVar[int]
    BEAM_FIELD_NUMBER: _ClassVar[int]
    OPTION_SOURCES_FIELD_NUMBER: _ClassVar[int]
    PLANS_FIELD_NUMBER: _ClassVar[int]
    FORMALITY_FIELD_NUMBER: _ClassVar[int]
    SYNTAX_FIELD_NUMBER: _ClassVar[int]
    segments: _containers.RepeatedCompositeFieldContainer[Segment]
    target_language: str
    source_language: str
    model: str
    glossary: str
    beam: int
    option_sources: OptionSources
    plans: int
    formality: str
    syntax: str
    def __init__(self, segments: _Optional[_Iterable[_Union[Segment, _Mapping]]] = ..., target_language: _Optional[str] = ..., source_language: _Optional[str] = ..., model: _Optional[str] = ..., glossary: _Optional[str] = ..., beam: _Optional[int] = ..., option_sources: _Optional[_Union[OptionSources, str]] = ..., plans: _Optional[int] = ..., formality: _Optional[str] = ..., syntax: _Optional[str] = ...) -> None: ...

class TranslateResponse(_message.Message):
    __slots__ = ("results", "model", "model_fingerprint")
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    MODEL_FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[Result]
    model: str
    model_fingerprint: str
    def __init__(self, results: _Optional[_Iterable[_Union[Result, _Mapping]]] = ..., model: _Optional[str] = ..., model_fingerprint: _Optional[str] = ...) -> None: ...

class TranslateStreamRequest(_message.Message):
    __slots__ = ("batch",)
    BATCH_FIELD_NUMBER: _ClassVar[int]
    batch: TranslateRequest
    def __init__(self, batch: _Optional[_Union[TranslateRequest, _Mapping]] = ...) -> None: ...

class TranslateStreamResponse(_message.Message):
    __slots__ = ("batch",)
    BATCH_FIELD_NUMBER: _ClassVar[int]
    batch: TranslateResponse
    def __init__(self, batch: _Optional[_Union[TranslateResponse, _Mapping]] = ...) -> None: ...

class ListModelsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListModelsResponse(_message.Message):
    __slots__ = ("models", "glossaries", "glossary_revisions", "drafts")
    class GlossaryRevisionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    MODELS_FIELD_NUMBER: _ClassVar[int]
    GLOSSARIES_FIELD_NUMBER: _ClassVar[int]
    GLOSSARY_REVISIONS_FIELD_NUMBER: _ClassVar[int]
    DRAFTS_FIELD_NUMBER: _ClassVar[int]
    models: _containers.RepeatedCompositeFieldContainer[Model]
    glossaries: _containers.RepeatedScalarFieldContainer[str]
    glossary_revisions: _containers.ScalarMap[str, str]
    drafts: str
    def __init__(self, models: _Optional[_Iterable[_Union[Model, _Mapping]]] = ..., glossaries: _Optional[_Iterable[str]] = ..., glossary_revisions: _Optional[_Mapping[str, str]] = ..., drafts: _Optional[str] = ...) -> None: ...

class Segment(_message.Message):
    __slots__ = ("text", "markup", "terms", "stand_ins", "plan", "formality", "syntax", "protected", "example", "example_source", "draft", "key", "note", "neighbours", "max_length", "hints")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    MARKUP_FIELD_NUMBER: _ClassVar[int]
    TERMS_FIELD_NUMBER: _ClassVar[int]
    STAND_INS_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    FORMALITY_FIELD_NUMBER: _ClassVar[int]
    SYNTAX_FIELD_NUMBER: _ClassVar[int]
    PROTECTED_FIELD_NUMBER: _ClassVar[int]
    EXAMPLE_FIELD_NUMBER: _ClassVar[int]
    EXAMPLE_SOURCE_FIELD_NUMBER: _ClassVar[int]
    DRAFT_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    NEIGHBOURS_FIELD_NUMBER: _ClassVar[int]
    MAX_LENGTH_FIELD_NUMBER: _ClassVar[int]
    HINTS_FIELD_NUMBER: _ClassVar[int]
    text: str
    markup: Markup
    terms: _containers.RepeatedCompositeFieldContainer[Term]
    stand_ins: _containers.RepeatedCompositeFieldContainer[StandIn]
    plan: str
    formality: str
    syntax: str
    protected: _containers.RepeatedCompositeFieldContainer[Span]
    example: str
    example_source: str
    draft: str
    key: str
    note: str
    neighbours: _containers.RepeatedScalarFieldContainer[str]
    max_length: int
    hints: _containers.RepeatedCompositeFieldContainer[Hint]
    def __init__(self, text: _Optional[str] = ..., markup: _Optional[_Union[Markup, str]] = ..., terms: _Optional[_Iterable[_Union[Term, _Mapping]]] = ..., stand_ins: _Optional[_Iterable[_Union[StandIn, _Mapping]]] = ..., plan: _Optional[str] = ..., formality: _Optional[str] = ..., syntax: _Optional[str] = ..., protected: _Optional[_Iterable[_Union[Span, _Mapping]]] = ..., example: _Optional[str] = ..., example_source: _Optional[str] = ..., draft: _Optional[str] = ..., key: _Optional[str] = ..., note: _Optional[str] = ..., neighbours: _Optional[_Iterable[str]] = ..., max_length: _Optional[int] = ..., hints: _Optional[_Iterable[_Union[Hint, _Mapping]]] = ...) -> None: ...

class Hint(_message.Message):
    __slots__ = ("source", "target", "weight", "after")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    source: str
    target: str
    weight: float
    after: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, source: _Optional[str] = ..., target: _Optional[str] = ..., weight: _Optional[float] = ..., after: _Optional[_Iterable[str]] = ...) -> None: ...

class StandIn(_message.Message):
    __slots__ = ("offset", "text")
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    offset: int
    text: str
    def __init__(self, offset: _Optional[int] = ..., text: _Optional[str] = ...) -> None: ...

class Term(_message.Message):
    __slots__ = ("source", "target", "exact", "forbidden")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    EXACT_FIELD_NUMBER: _ClassVar[int]
    FORBIDDEN_FIELD_NUMBER: _ClassVar[int]
    source: str
    target: str
    exact: bool
    forbidden: bool
    def __init__(self, source: _Optional[str] = ..., target: _Optional[str] = ..., exact: _Optional[bool] = ..., forbidden: _Optional[bool] = ...) -> None: ...

class Result(_message.Message):
    __slots__ = ("translation", "error")
    TRANSLATION_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    translation: Translation
    error: str
    def __init__(self, translation: _Optional[_Union[Translation, _Mapping]] = ..., error: _Optional[str] = ...) -> None: ...

class Translation(_message.Message):
    __slots__ = ("text", "score", "alignment", "warnings", "plan", "alternatives", "confidence", "draft", "draft_reason", "draft_tokens")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    ALIGNMENT_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    ALTERNATIVES_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    DRAFT_FIELD_NUMBER: _ClassVar[int]
    DRAFT_REASON_FIELD_NUMBER: _ClassVar[int]
    DRAFT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    text: str
    score: float
    alignment: _containers.RepeatedCompositeFieldContainer[Link]
    warnings: _containers.RepeatedScalarFieldContainer[str]
    plan: str
    alternatives: _containers.RepeatedCompositeFieldContainer[Translation]
    confidence: float
    draft: str
    draft_reason: str
    draft_tokens: int
    def __init__(self, text: _Optional[str] = ..., score: _Optional[float] = ..., alignment: _Optional[_Iterable[_Union[Link, _Mapping]]] = ..., warnings: _Optional[_Iterable[str]] = ..., plan: _Optional[str] = ..., alternatives: _Optional[_Iterable[_Union[Translation, _Mapping]]] = ..., confidence: _Optional[float] = ..., draft: _Optional[str] = ..., draft_reason: _Optional[str] = ..., draft_tokens: _Optional[int] = ...) -> None: ...

class Link(_message.Message):
    __slots__ = ("source", "target", "kind")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    source: Span
    target: Span
    kind: LinkKind
    def __init__(self, source: _Optional[_Union[Span, _Mapping]] = ..., target: _Optional[_Union[Span, _Mapping]] = ..., kind: _Optional[_Union[LinkKind, str]] = ...) -> None: ...

class Span(_message.Message):
    __slots__ = ("start", "end")
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    start: int
    end: int
    def __init__(self, start: _Optional[int] = ..., end: _Optional[int] = ...) -> None: ...

class Model(_message.Message):
    __slots__ = ("name", "language_pairs", "fingerprint", "tables")
    NAME_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_PAIRS_FIELD_NUMBER: _ClassVar[int]
    FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    name: str
    language_pairs: _containers.RepeatedCompositeFieldContainer[LanguagePair]
    fingerprint: str
    tables: str
    def __init__(self, name: _Optional[str] = ..., language_pairs: _Optional[_Iterable[_Union[LanguagePair, _Mapping]]] = ..., fingerprint: _Optional[str] = ..., tables: _Optional[str] = ...) -> None: ...

class LanguagePair(_message.Message):
    __slots__ = ("source", "target")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    source: str
    target: str
    def __init__(self, source: _Optional[str] = ..., target: _Optional[str] = ...) -> None: ...
