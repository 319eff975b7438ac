//! The analyses and passes that suit every target.
//!
//! The builder has already folded and numbered what it could see while reading, so a pass runs only where a survey of
//! the code shows that it has work, and nothing is repeated to a fixed point.

mod dead_code;

use wavesmith_ir::{Body, Builder, Declarations, Function, Rebuilder, Rewrite, Target, Workspace};

/// Runs the passes, and keeps their buffers from one function to the next.
#[derive(Default)]
pub struct Optimizer {
    liveness: dead_code::Liveness,
}

impl Optimizer {
    /// Optimises a function that was built for `target`. The result has no dead code, but may hold `Nop`s.
    pub fn optimize(
        &mut self,
        workspace: &mut Workspace,
        decls: &mut Declarations,
        mut function: Function,
        target: Target,
    ) -> Function {
        self.remove_dead_code(decls, &mut function.body);
        // A back end copies the function once more as it lowers it, which tidies up as well.
        if target.simplify && !target.scalar {
            function = rebuild(workspace, decls, function, target, &mut ());
            self.remove_dead_code(decls, &mut function.body);
        }
        function
    }

    /// Turns all that no effect depends on into `Nop`s, in linear time.
    pub fn remove_dead_code(&mut self, decls: &Declarations, body: &mut Body) {
        self.liveness.remove_dead_code(decls, body);
    }
}

fn rebuild(
    workspace: &mut Workspace,
    decls: &mut Declarations,
    function: Function,
    target: Target,
    rewrite: &mut impl Rewrite,
) -> Function {
    let mut b = Builder::new(workspace, decls, function.entry, target);
    Rebuilder::new(&mut b, &function.body).run(rewrite).expect("no optimisation refuses its input");
    let rebuilt = b.finish();
    workspace.recycle(function.body);
    rebuilt
}
