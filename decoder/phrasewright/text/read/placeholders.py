"""Patterns for text that must come through unchanged. Repetitions are bounded, so that matching stays linear."""

import regex

_PRINTF = r"""
    (?! (?<=\d) % [a-z]{2} )  # "100%sure" is prose
    % (?: \d+\$ | \(\w+\) | < (?= (?: [sd] | t\w ) (?! [\w>] ) ) )?
    [-+0\#,']{0,4} (?: \d+ | \* )? (?: \. (?: \d+ | \* ) )?
    (?: \[ \d{1,2} \] [a-zA-Z] | q (?! \w )  # Go's
      | (?: hh | ll | [hlqLzjt] )? [diouxXeEfFgG] | [tT][a-zA-Z] | [lh]?[sc] | [SCpnrabv@] | < PRI \w{1,12} > )
"""
_NESTED_BRACES = r"(?: [^{}]{1,400}+ | \{ (?: [^{}]{1,400}+ | \{ [^{}]{0,400}+ \} ){0,20} \} ){0,40}"
_BARE_NAME = r"[A-Za-z_] [\w.-]{1,60}+"
_NAME = r"[ ]? [$A-Za-z_] [\w.:|-]{0,80}+ [ ]?"
_URL_PART = r"(?: [^\s<>\"“”()] | \( [^\s<>()]{0,200} \) )"
_PATH_PART = r"[\w.*%{}$~+@-]{1,200}"
_NO_FINAL_PUNCTUATION = r"(?<! [.,;:!?'’»] )"
EMOJI_CODE = r"(?<! \S ) : [a-z][a-z0-9_+-]{1,40} : (?! [\w`:] )"

# The group's name says how `words` treats a match.
PLACEHOLDERS = rf"""
    (?P<url>
        (?: \b [a-zA-Z][a-zA-Z0-9+.-]{{0,20}} :// | \b www\. | \b mailto:
          | (?<! [\w.@-] ) (?: [a-zA-Z0-9-]{{2,63}}+ \. ){{1,8}} [a-z]{{2,6}} (?= / ) )
        {_URL_PART}* {_NO_FINAL_PUNCTUATION}
      | (?<! [\w.+-] ) [\w.+-]{{1,64}}+ @ [\w-]{{1,63}} (?: \. [\w-]{{1,63}} ){{1,8}} )
  | (?P<variable>
        <% [^<>\n]{{1,200}} %> | <\? (?: = | php ) [^<>\n]{{1,200}} \?> | \[% [^\[\]\n]{{1,200}} %\]
      | \[\[ {_NAME} \]\] | \(\( {_NAME} \)\) | %% {_BARE_NAME} %% | \*\| [\w:]{{1,60}} \|\* | \{{\# {_NAME} \#\}}
      | (?<! [\w@] ) (?: @ {_BARE_NAME} @ | @@ {_BARE_NAME} @@ | \$\$ {_BARE_NAME} \$\$ | \#\# {_BARE_NAME} \#\# ) )
  | (?P<code>
        `` [^\n]{{1,400}}? `` | ` [^`\n]{{1,400}} `
      | < /? [A-Za-z][\w:.-]{{0,40}} (?: \s [^<>\n]{{0,400}} )? /? > )
  | (?P<percent> %% )
  | (?P<variable> % (?: \d+\$ )? \#@\w+@ | % [A-Z_]{{2,40}} % | \# \w{{2,40}} \# | %? \$? \{{ % [^{{}}]{{0,400}} % \}} )
  | (?P<printf> {_PRINTF} )
  | (?P<variable>
        % L? \d\d? (?! \d ) (?<! \d % \d\d? )
      | \{{\{{ {_NESTED_BRACES} \}}\}}
      | [$%\#] \{{ {_NESTED_BRACES} \}}
      | \{{ \s? [$-]? [\w.\[\]-]{{0,80}} \s? (?: [!:,|=] {_NESTED_BRACES} )? \}}
      | (?<! \w ) \$ (?: [A-Za-z_]\w* (?: \$ (?! \w ) )? | \( \w+ \) ) )
  | (?P<entity> & (?: [A-Za-z][\w.-]{{0,60}} | \#\d++ | \#[xX][0-9a-fA-F]++ ) ; )
  | (?P<symbol>
        (?= \p{{Extended_Pictographic}} | \p{{Regional_Indicator}} | [\d\#*] \ufe0f? \u20e3 ) \X
      | (?<! \S ) [:;] -? [()DP] (?! \S )
      | {EMOJI_CODE}
      | \.{{13,}}
      | \\ [nrt] (?! [a-z]{{1,200}} [\\.] ) )
"""

# Nothing marks their end, so in text without spaces they end with their script. A name in braces may be in any.
UNCLOSED_PLACEHOLDERS = r"""
    (?P<url> \b (?: https?:// | www\. ) [!\#-;=?-~]* [\w/] | \b [\w.+-]{1,64}+ @ [\w-]{1,63} (?: \. [\w-]{1,63} ){1,8} )
  | (?P<variable> (?<! \w ) \$ [A-Za-z_] \w*+ (?! \$ ) )
"""

IDENTIFIERS = rf"""
    (?P<path>
        (?<! [\w/.~:] ) (?: ~ | \.\.? )? (?: / {_PATH_PART} ){{1,40}} /? (?<! [.] )
      | \b [A-Za-z] : (?: \\ {_PATH_PART} ){{1,40}} \\? (?<! [.] )
      | (?<! [\w/\\.-] ) [\w.-]{{1,200}}+ (?: [/\\] [\w*-]{{1,200}}+ ){{1,40}}
        (?: (?: \. \w{{1,10}} ){{1,3}} \b (?<= \p{{L}}\w? ) | (?<= _ [\w/]{{1,80}} ) )
      | (?<! [\w-] ) -- [a-z][\w-]* (?: = \S* \w )?
      | (?<! \S ) - [a-zA-Z] (?! [\w-] )
      | (?<! [\w.] ) [\p{{L}}_] \w{{0,200}}+ (?: (?: \. | :: ) \w{{1,200}}+ ){{0,10}} \(\)
      | (?<! [\w.] ) [\p{{L}}_] \w{{1,200}}+ (?: (?: \. (?= [a-z_] ) | :: ) \w{{2,200}}+ ){{1,10}}
      | (?<! \S ) \*? \. [a-z] \w{{1,15}} \b
      | (?<! \w ) [@\#] [\p{{L}}_] \w*
      | \b (?= \w{{0,200}} _ ) (?= _* [\p{{L}}\d] ) \w+ )
  | (?P<name> \b (?:
        \p{{Lu}}* \p{{Ll}}+ \p{{Lu}} | \p{{Lu}}{{2,}} \p{{Ll}}{{2}} | \p{{L}}+ \d | \d \p{{Lu}} \p{{Ll}}{{3}}
    ) \w* )
"""

NUMBERS = r"""
    (?P<number> (?<! \d [.,]? ) (?:
        \d{1,9} (?: [.,]\d{1,9} | [\u00a0\u202f]\d{3} ){0,6}
        [\u00a0\u202f] (?: \d{3} | \p{Lu}{1,2}\p{L}?B | \p{Lu}{1,3} | [kmc]?[mgsl] | [%€] )
      | \d++ (?: [.:] \d++ ){2,8} | \d{4} - \d\d - \d\d | \d{3,}+
    ) (?! \w | [.,] \d ) )
  | (?P<grouped_number> (?<! \d [.,]? ) (?:
        \d{1,3} (?: , \d{3} ){1,8} (?: \. \d+ )? | \d++ \. \d{4,} | \d{3,}+ \. \d+
    ) (?! \w | [.,] \d ) )
"""

# Filled by position. They may hide in a tag's attribute, a URL or a code span.
_BY_POSITION = regex.compile(
    rf"(?<! % ) (?! % (?: \d+\$ | [-+\#\d.]{{0,8}} \[ | [(n] | < (?! PRI ) | \#@ ) ) {_PRINTF} | (?<! "
    rf"[{{$] ) \{{ (?: [:!] [^{{}}]{{0,40}} )? \}}",
    regex.VERBOSE,
)

_NUMERIC_FORMAT = regex.compile(
    r"^%(?!\()[^%{]*?(?:[dioufFeEgGn]|<PRI\w+>)$(?<!%\w{4,})|^%\(\w+\)[\d.]*[dif]|%\d*\$?#@|:[,.\d]*[dfn]\b|^%arg$"
)
_NAME_PART = regex.compile(r"\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})")
_COUNTING = regex.compile(
    r"n|num(?:ber|of\w+)?|counter|(?!ac|dis)\w*count|\w*(?:total|amount|size|index|percent(?:age)?|minutes|seconds|hours|days)"
)


def is_filled_by_position(text: str) -> bool:
    return bool(_BY_POSITION.search(text))


def stands_for_a_number(variable: str) -> bool:
    """By its format, or by a word of its name: `itemCount`, but not `country`."""
    words = _NAME_PART.findall(variable[:200])
    return bool(_NUMERIC_FORMAT.search(variable[:200])) or any(_COUNTING.fullmatch(word.lower()) for word in words)
