//! Takes `[[ … ]]` apart into the tests that `test` has too.

use crate::shell::MAX_DEPTH;
use shuck_ast::{self as ast, Span};

/// Adds the words of each test in `[[ … ]]`. False unless all do what `test` does with the same words.
pub fn plain_tests(
    expression: &ast::ConditionalExpr,
    source: &str,
    tests: &mut Vec<Vec<Span>>,
) -> bool {
    use ast::ConditionalExpr::{Binary, Pattern, Unary, Word};
    match expression {
        _ if tests.len() > MAX_DEPTH => false,
        Unary(test) => match &*test.expr {
            Word(operand) if test.op_span.slice(source) != "!" => {
                tests.push(vec![test.op_span, operand.span]);
                true
            }
            inner @ Unary(next) if next.op_span.slice(source) != "!" => {
                test.op_span.slice(source) == "!" && plain_tests(inner, source, tests)
            }
            _ => false,
        },
        Binary(test) => match (&*test.left, test.op_span.slice(source), &*test.right) {
            // The chain nests to the left, so the right side is counted first.
            (left, "&&" | "||", right) => {
                plain_tests(right, source, tests) && plain_tests(left, source, tests)
            }
            (Word(left), _, right @ (Word(_) | Pattern(_))) => {
                tests.push(vec![left.span, test.op_span, right.span()]);
                true
            }
            _ => false,
        },
        _ => false,
    }
}
