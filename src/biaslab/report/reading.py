"""Reads a summary's Markdown. This stays light, since the command line imports it."""

from itertools import takewhile
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


class Finding(NamedTuple):
    question: str
    answer: str
    """With the warnings that come before it."""


def question_and_answer(summary: str) -> Finding:
    """The opening of a `summary.md`, as plain text."""
    question, answer, *_ = _sections(blocks_of(summary))
    return Finding(*(" ".join(map(plain, takewhile(_is_prose, p))) for p in (question, answer)))


def blocks_of(summary: str) -> list[SyntaxTreeNode]:
    return SyntaxTreeNode(MARKDOWN.parse(summary)).children


def plain(block: SyntaxTreeNode) -> str:
    pieces = (
        " " if node.type == "list_item" else node.content
        for node in block.walk()
        if node.type in ("text", "code_inline", "list_item")
    )
    return "".join(pieces).strip()


def image_in(block: SyntaxTreeNode) -> SyntaxTreeNode | None:
    return next((node for node in block.walk() if node.type == "image"), None)


def is_caption(block: SyntaxTreeNode, of: str) -> bool:
    return block.type == "paragraph" and block.children[0].content.startswith(f"**{of} ")


def _sections(blocks: list[SyntaxTreeNode]) -> list[list[SyntaxTreeNode]]:
    starts = [number for number, block in enumerate(blocks) if block.type == "heading"]
    return [blocks[start + 1 :] for start in starts]


def _is_prose(block: SyntaxTreeNode) -> bool:
    return not (block.type in ("heading", "table") or image_in(block) or is_caption(block, "Table"))
