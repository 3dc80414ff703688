"""Masking what looks like a secret in source that a report quotes. It errs on the side of masking."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

_MASK = "***"
_WORD = (
    r"(?:passw(?:or)?d|passphrase|pwd|pass(?![a-z])|secret|token|credential|authorization|fernet|webhook"
    r"|(?:api|access|private|account|license|signing|encryption|auth|app|client)[_-]?key|airflow_conn_)"
)
# A name such as `secret_name` or `token_conn_id` only says where the secret is.
_NAME = rf"{_WORD}\w{{0,40}}\b(?<!_id)(?<!_name)(?<!_path)(?<!_file)"
_STRING = r"""[bfru]{0,2}(?P<quote>"{3}|'{3}|["'])(?P<secret>(?:\\.|(?!(?P=quote)).)+)"""
_ARGUMENT = r"""(?P<secret>"[^"\n]*"|'[^'\n]*'|[^\s"']+)"""
# Each with a part of it that is quicker to look for.
_PATTERNS = {
    _WORD: (
        rf"""{_NAME}["']?\]? *(?:: *\w+ *=|[:=]=?) *(?:\(\s*)?{_STRING}""",  # password="..."
        rf"""{_NAME}["'], *(?:\w+=)?{_STRING}""",  # get("PASSWORD", "...")
        rf"""{_NAME}(?:=|: )(?P<secret>[^\s"'(),;&\[\]{{}}$]+)(?=[\s"';&]|$)""",  # PASSWORD=...
        rf"""--[\w-]{{0,30}}{_WORD}[\w-]{{0,30}}[ =]+{_ARGUMENT}""",
        rf"""\bpassword +{_STRING}""",
        r"""/webhook\w*/(?P<secret>[^\s"']+)""",
    ),
    r"-[pu]|--conn-": (
        rf"""\b(?:users +create|mysql|sshpass|login)\b.{{0,300}}? -p *{_ARGUMENT}""",
        rf"""--conn-(?:extra|json)[ =]+{_ARGUMENT}""",
        r"""(?:\s-u|--user)[ =]*["']?[^\s:"']+:(?P<secret>[^\s"']+)""",
    ),
    r"://": (
        r"""://[^\s/:@"']*:(?P<secret>[^\s"']{1,200})@""",
        r"""hooks\.slack\.com/(?P<secret>[^\s"']+)""",
        r"""[?&](?:key|sig|signature|code)=(?P<secret>[^\s"'&{]+)""",
    ),
    r"auth|identified|bearer|basic": (
        rf"""auth(?: *= *)?\( *[^,()\n]+, *{_STRING}""",
        rf"""\bidentified +by +{_STRING}""",
        r"""\b(?:bearer|(?-i:Basic)) +(?P<secret>[\w.~+/=-]{8,})""",
    ),
    r"[\w-]{16}": (
        r"""(?P<secret>\b(?:xox[a-z]-|gh[pousr]_|github_pat_|glpat-|sk[-_](?:live|proj)|AKIA|AIza)[\w-]{12,})""",
        # A long run of mixed letters and digits, as keys are.
        r"""(?<![a-z\d+])(?P<secret>(?=[a-z\d+]{24})(?=(?:[a-z+]*\d){3})(?=[\d+]*[a-z])[\w+/=-]+)""",
    ),
}


def _secrets_in(text: str) -> Iterator[tuple[int, int]]:
    """Where each starts and ends. None spans lines, and they may overlap."""
    for sign, patterns in _PATTERNS.items():
        for pattern in patterns if re.search(sign, text, re.IGNORECASE) else ():
            yield from (match.span("secret") for match in re.finditer(pattern, text, re.IGNORECASE))


def masked(text: str) -> str:
    return next(masked_parts(text, (0, len(text))))


def masked_parts(text: str, cuts: Sequence[int]) -> Iterator[str]:
    """The stretches between the cuts. What stands around one may show that it holds a secret."""
    secrets = sorted(_secrets_in(text))
    for start, end in pairwise(cuts):
        pieces: list[str] = []
        for first, last in secrets:
            if first < end and last > start and start < end:
                pieces += [text[start:first], _MASK] if first > start or not pieces else []
                start = last
        yield "".join([*pieces, text[start:end]])
