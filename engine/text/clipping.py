"""Cuts a text to length."""


def clip(text: str, length: int) -> str:
    """At a word's end, where there is one near."""
    if len(text) <= length:
        return text
    space = text.rfind(" ", length * 2 // 3, length)
    return text[: space if space > 0 else length - 1].rstrip(" ,;:") + "…"
