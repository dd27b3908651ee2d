"""The HTTP side of the service: LibreTranslate's and DeepL's APIs, and a page to try it."""
