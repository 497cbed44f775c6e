import pytest

from moodgraph.scoring.parallel import in_order


def test_work_that_shares_out_more_work_does_not_wait_for_itself():
    sums = in_order(lambda count: sum(in_order(abs, range(count), 2)), range(6), 2)
    assert list(sums) == [0, 0, 1, 3, 6, 10]


def test_a_fault_stops_the_reading_and_leaves_the_threads_usable():
    numbers = iter(range(100))
    with pytest.raises(ZeroDivisionError):
        list(in_order(lambda number: 1 / number, numbers, 2))
    assert next(numbers) < 10
    assert list(in_order(abs, [-1, -2], 2)) == [1, 2]
