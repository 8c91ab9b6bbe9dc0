"""Dice tables in a PDF, found by where the words stand on the page. `book.py` takes these steps in turn.

1. `document` takes the words from each page, and `margins` drops the running heads and footers.
   `bullets` numbers the bulleted lists that stand under a die.
2. `marks` finds the ranges that start a phrase, and `runs` those that ascend one below another.
3. `pieces` gives each run its `columns` and `rows`. A piece is as much of a table as stands in one place.
4. `breaks` and `captions` find what belongs to a piece around the page, and `joining` makes tables of the pieces.
   `across` finds the tables whose ranges run along the top.
5. `drafts` keeps the tables that are rolled on, and hands their cells to the code that reads every other grid.
"""
