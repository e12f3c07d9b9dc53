//! Refusing a diagram or a type that passes a limit.

use crate::limits;
use crate::source::{Code, CompileError, CompileResult, Diagnostic, Span, fail};
use crate::value::Type;

pub fn check_size(nodes: usize, edges: usize, span: Span) -> CompileResult<()> {
    if nodes <= limits::NODES && edges <= limits::EDGES {
        return Ok(());
    }
    let (nodes, edges) = (limits::NODES, limits::EDGES);
    let message = format!("with this the diagram passes the limit of {nodes} operations or {edges} connections");
    Err(Diagnostic::too_large(span, message).into())
}

pub fn within_limits(ty: Type, span: Span) -> CompileResult<Type> {
    if ty.leaf_count() > limits::ELEMENTS {
        Err(too_many_elements(span))
    } else if ty.depth() > limits::NESTING {
        fail(Code::TooLarge, span, format!("this type is nested more than {} deep", limits::NESTING))
    } else {
        Ok(ty)
    }
}

pub fn too_many_elements(span: Span) -> CompileError {
    Diagnostic::error(
        Code::TooLarge,
        span,
        format!("this has more than {} elements, which is the limit", limits::ELEMENTS),
    )
    .into()
}
