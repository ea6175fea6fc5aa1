"""Python that would silently build the wrong kernel is an error at its line, and its innocent twin is not."""

from asmgen import ptx
from asmgen.ptx import Ptr, f32, loop, otherwise, u32, var, when
from asmgen.ptx.ops import bra, mov
from tests.mistakes import blamed


def test_python_cannot_branch_on_a_value():
    def kernel(n: u32):
        if n < 3:  # here
            mov.u32(1)

    blamed(kernel, "python-condition", "when(")


def test_python_cannot_count_to_a_value():
    def kernel(n: u32):
        for _ in range(n):  # here
            pass

    blamed(kernel, "python-number", "loop(")


def test_a_name_rebound_in_a_loop_is_blamed_at_the_assignment():
    def kernel(x: Ptr[f32], n: u32):
        total = mov.f32(0.0)
        for i in loop(n):
            total = total + x[i]  # here

    blamed(kernel, "rebound", "total", "var(")


def test_numbers_and_pointers_rebound_in_a_loop_are_caught_too():
    def counts(x: Ptr[u32], n: u32):
        offset = 0
        for i in loop(n):
            x[offset] = i
            offset += 4  # here

    def walks(x: Ptr[u32], n: u32):
        for i in loop(n):
            x[0] = i
            x += 1  # here

    blamed(counts, "rebound", "offset")
    blamed(walks, "rebound", "x")


def test_an_element_of_a_list_rebound_in_a_loop_is_caught():
    def kernel(x: f32, n: u32):
        sums = [mov.f32(0.0) for _ in range(2)]
        for _ in loop(n):
            sums[1] = sums[1] + x  # here

    blamed(kernel, "rebound", "sums[1]")


def test_rebinding_is_seen_through_a_generator_that_wraps_the_loop():
    def doubled(n):
        for i in loop(n):
            yield 2 * i

    def kernel(n: u32):
        total = mov.u32(0)
        for i in doubled(n):
            total += i  # here

    blamed(kernel, "rebound", "total")


def test_a_name_that_is_only_reused_in_a_loop_is_fine():
    @ptx.kernel
    def kernel(x: Ptr[u32], n: u32):
        scratch, j, total = n + 1, 7, var(u32, 0)
        x[j] = scratch
        for i in loop(n):
            scratch = i * 2
            for j in range(2):
                total += scratch + j
        x[0] = total

    kernel.module("sm_80").assemble()


def test_a_value_cannot_outlive_its_when_or_loop():
    def after_when(x: Ptr[u32], n: u32):
        with when(n > 0):
            inner = n + 1
        x[0] = inner  # here

    def after_loop(x: Ptr[u32], n: u32):
        for i in loop(n):
            x[i] = 0
        x[i] = 1  # here

    diagnostic = blamed(after_when, "scope", "outside the when")
    assert diagnostic.related == [diagnostic.line - 1]
    blamed(after_loop, "scope", "outside the loop")


def test_a_value_cannot_cross_into_another_kernel():
    with ptx.Builder("sm_90a"):
        stray, memory, place = mov.u32(1), ptx.shared(u32, 4), ptx.label().place()

    blamed(lambda: stray + 1, "scope", "another kernel")  # here
    blamed(lambda: memory[0], "scope", "another kernel")  # here
    blamed(lambda: bra(place), "scope", "another kernel")  # here


def test_a_choice_made_by_rebinding_in_a_when_is_caught():
    def kernel(x: Ptr[u32], a: u32, b: u32):
        least = a
        with when(b < a):
            least = b  # here
        x[0] = least

    blamed(kernel, "rebound", "least")


def test_pythons_break_and_return_are_not_the_kernels():
    def breaks(n: u32):
        for i in loop(n):  # here
            with when(i == 3):
                break

    def returns(x: Ptr[u32], n: u32):
        with when(n == 0):
            return  # here
        x[0] = n

    blamed(breaks, "python-jump", "break_(")
    blamed(returns, "python-jump", "ret()")


def test_a_when_without_with_is_caught():
    def kernel(n: u32):
        when(n == 0)  # here

    blamed(kernel, "label", "with")


def test_otherwise_must_follow_a_when():
    def kernel(n: u32):
        with when(n == 0):
            pass
        mov.u32(0)
        with otherwise():  # here
            pass

    blamed(kernel, "otherwise")


def test_a_condition_must_be_a_predicate():
    def kernel(n: u32):
        with when(n):  # here
            pass

    blamed(kernel, "operand-type", "!= 0")


def test_a_label_must_be_placed_exactly_once():
    def never():
        bra(ptx.label("lost"))  # here

    def twice():
        top = ptx.label().place()
        top.place()  # here

    blamed(never, "label", "lost")
    blamed(twice, "label", "already")
