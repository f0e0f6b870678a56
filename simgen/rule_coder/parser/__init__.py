"""The parser that requests and edits share.

The stages are `normalize` (paraphrases), `tokenize`, `chunk` (noun phrases), `senses` (the meaning of each noun),
`coreference` (pronouns), `parse` (what attaches to what) and `resolve` (definite references such as "the table").
"""
