//! The tests of a file, and compiling each for the block that it stands in.

use std::sync::Arc;

use super::Program;
use crate::fbd::syntax::ast::Test;
use crate::fbd::{Definition, Top, Workspace};
use crate::model::script::Script;
use crate::source::{FileId, Report, Span};
use crate::value::{Duration, Name};

/// One test of the main file. Listing it compiles nothing.
#[derive(Clone, Debug)]
pub struct TestCase {
    pub name: String,
    pub span: Span,
    pub is_claim: bool,
    /// The block that it stands in. With none, it applies to the file's diagram.
    block: Option<Definition>,
    /// Its place among the tests of that block, or among those outside any.
    position: usize,
}

/// A test, and its block as a program at the test's period.
pub struct CompiledTest {
    pub program: Arc<Program>,
    pub script: Script,
}

/// Compiles the tests of one workspace. Those that follow one another in a block share its program.
#[derive(Clone)]
pub struct TestCompiler {
    workspace: Arc<Workspace>,
    /// For the tests that state none, in place of their block's.
    period: Option<Duration>,
    last_program: Option<Arc<Program>>,
}

impl TestCase {
    pub fn block_name(&self) -> Option<&Name> {
        self.block.as_ref().map(|definition| &definition.block.name.name)
    }
}

impl TestCompiler {
    /// `at_hand` saves compiling its block again. It has to be of this workspace and this period.
    pub fn new(workspace: Arc<Workspace>, period: Option<Duration>, at_hand: Option<Arc<Program>>) -> Self {
        Self { workspace, period, last_program: at_hand }
    }

    pub fn workspace(&self) -> &Arc<Workspace> {
        &self.workspace
    }

    /// In the order of the file.
    pub fn cases(&self) -> Vec<TestCase> {
        let tree = self.workspace.tree(FileId::MAIN);
        let in_blocks =
            tree.blocks.iter().map(|it| (Some(Definition { file: FileId::MAIN, block: it.clone() }), &it.tests));
        let mut cases = Vec::new();
        for (block, tests) in in_blocks.chain([(None, &tree.tests)]) {
            for (position, test) in tests.iter().enumerate() {
                let Test { name, span, is_claim, .. } = test;
                cases.push(TestCase {
                    name: name.clone(),
                    span: *span,
                    is_claim: *is_claim,
                    block: block.clone(),
                    position,
                });
            }
        }
        cases.sort_by_key(|case| case.span);
        cases
    }

    /// `case` has to be one of [`Self::cases`].
    pub fn compile(&mut self, case: &TestCase) -> Result<CompiledTest, Report> {
        let (top, tests) = match &case.block {
            Some(definition) => (Top::Block(definition.clone()), &definition.block.tests),
            None => (self.workspace.top(None)?, &self.workspace.tree(FileId::MAIN).tests),
        };
        let span = top.clone().definition().map(|definition| definition.block.span);
        let program = match self
            .last_program
            .take()
            .filter(|last| self.workspace.block_of(&last.top).map(|it| it.span) == span)
        {
            Some(last) => last,
            None => Arc::new(Program::new(&self.workspace, &top, self.period)?),
        };
        CompiledTest::new(self.last_program.insert(program), &top, &tests[case.position])
    }
}

impl CompiledTest {
    /// `program` is `top` compiled. A test that states another period gets a program of its own.
    pub fn new(program: &Arc<Program>, top: &Top, test: &Test) -> Result<Self, Report> {
        let workspace = &program.workspace;
        let program = match program.other_period(test) {
            Some(period) => Arc::new(Program::new(workspace, top, Some(period))?),
            None => program.clone(),
        };
        let script = program.script(test, &workspace.sources).map_err(|errors| workspace.report(errors))?;
        Ok(Self { program, script })
    }
}
