"""One-to-one assignment of rows to columns. A set of columns is a bit mask, which keeps 500 by 500 quick."""

from collections.abc import Iterable, Sequence


def mask_of(flags: Iterable[bool]) -> int:
    return sum(1 << column for column, flag in enumerate(flags) if flag)


class Matching:
    """A maximum matching that grows a row at a time, by augmenting paths. A row, once placed, stays placed."""

    def __init__(self, options: Sequence[int], closed: int = 0) -> None:
        self.options = options
        self.closed = closed  # columns through which no free one can be reached
        self.column_of: dict[int, int] = {}
        self._row_of: dict[int, int] = {}
        self._taken = 0

    def add(self, new_row: int) -> bool:
        seen = self.closed
        reached_from: dict[int, int] = {}
        queue = [new_row]
        for row in queue:
            reach = self.options[row] & ~seen
            if free := reach & ~self._taken:
                self._taken |= (column := free & -free)
                while True:
                    released = self.column_of.get(row)
                    self.column_of[row], self._row_of[column] = column, row
                    if released is None:
                        return True
                    column, row = released, reached_from[released]
            seen |= reach
            while reach:
                reach ^= (column := reach & -reach)
                reached_from[column] = row
                queue.append(self._row_of[column])
        self.closed = seen
        return False


def best_assignment(rows: Sequence[dict[int, int]]) -> dict[int, int]:
    """The column index for each placed row, such that the total weight is greatest.

    A row maps each positive weight to the columns that give it. This is the Hungarian method (Kuhn 1955) in its
    primal-dual form, which needs few rounds when there are few distinct weights.
    """
    level = max((weight for row in rows for weight in row), default=0)
    row_prices = [level] * len(rows)
    columns_at_price = {0: -1}
    waiting = list(range(len(rows)))
    matching = Matching([])
    while level > 0 and waiting:
        matching.closed = 0
        matching.options = [
            sum(columns & columns_at_price.get(weight - price, 0) for weight, columns in row.items())
            for row, price in zip(rows, row_prices, strict=True)
        ]
        waiting = [row for row in waiting if not matching.add(row)]
        contested = matching.closed
        rivals = waiting + [row for row, column in matching.column_of.items() if column & contested]
        gaps = (
            row_prices[row] + price - weight
            for row in rivals
            for weight, columns in rows[row].items()
            for price, priced in columns_at_price.items()
            if columns & priced & ~contested
        )
        step = min(level, min(gaps, default=level))
        level -= step
        for row in rivals:
            row_prices[row] -= step
        repriced: dict[int, int] = {}
        for price, priced in columns_at_price.items():
            for new_price, columns in ((price, priced & ~contested), (price + step, priced & contested)):
                if columns:
                    repriced[new_price] = repriced.get(new_price, 0) | columns
        columns_at_price = repriced
    return {row: column.bit_length() - 1 for row, column in matching.column_of.items()}
