//! The analyses and passes that suit every target.
//!
//! The builder has already folded and numbered what it could see while reading, so a function is copied again only
//! when a survey finds work for the copy, and nothing is repeated to a fixed point.

mod components;
mod dead_code;
mod editor;
pub mod link;
mod loops;
mod placement;
mod ports;
mod private;
mod products;
pub mod split;
pub mod variant;
mod warnings;

pub use components::Components;
pub use editor::Editor;
pub use placement::Placement;
pub use products::Products;
pub use warnings::{Warning, WarningKind, find_warnings};

use loops::{Hoisting, Unrolling};
use private::Promotion;
use wavesmith_ir::{
    Body, Builder, Declarations, Error, Function, Op, Rebuilder, Rewrite, Target, Value, Var, Workspace,
};

/// Unrolling makes indices constant, and promotion may then show more trip counts, but rarely more than this.
const ROUNDS: usize = 5;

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
        if !target.simplify {
            return function;
        }
        for round in 1..=ROUNDS {
            let loops = loops::find_loops(decls, &function.body);
            loops::bound_counters(&mut function.body, &loops);
            let unrolling =
                if round < ROUNDS { Unrolling::plan(&function, &loops, target) } else { Unrolling::default() };
            let promotion = Promotion::plan(decls, &function.body, target, unrolling.is_empty());
            // Drivers hoist for themselves, knowing their registers.
            let hoisting = Hoisting::plan(decls, &function.body, if target.scalar { &loops } else { &[] }, &unrolling);
            let is_done = unrolling.is_empty() && promotion.is_empty() && hoisting.is_empty();
            // A back end copies the function once more as it lowers it, which tidies up as well.
            if !(is_done && target.scalar) {
                function = Round { unrolling, promotion, hoisting }.run(workspace, decls, function, target);
                self.remove_dead_code(decls, &mut function.body);
            }
            if is_done {
                break;
            }
        }
        function
    }

    /// Turns all that no effect depends on into `Nop`s, in linear time.
    pub fn remove_dead_code(&mut self, decls: &Declarations, body: &mut Body) {
        self.liveness.remove_dead_code(decls, body);
    }
}

/// All that one copy of a function does.
struct Round {
    unrolling: Unrolling,
    promotion: Promotion,
    hoisting: Hoisting,
}

impl Round {
    fn run(
        mut self,
        workspace: &mut Workspace,
        decls: &mut Declarations,
        function: Function,
        target: Target,
    ) -> Function {
        let mut b = Builder::new(workspace, decls, function.entry, target);
        self.promotion.declare_variables(&mut b);
        Rebuilder::new(&mut b, &function.body).run(&mut self).expect("no optimisation refuses its input");
        let rebuilt = b.finish();
        workspace.recycle(function.body);
        rebuilt
    }
}

impl Rewrite for Round {
    #[inline]
    fn instruction(&mut self, r: &mut Rebuilder, source: Value) -> Result<Option<Value>, Error> {
        Ok(if matches!(r.source[source].op, Op::Load | Op::Store) { self.promotion.access(r, source) } else { None })
    }

    fn whole_loop(&mut self, r: &mut Rebuilder, opener: Value) -> Result<bool, Error> {
        self.hoisting.hoist(r, opener);
        let Some(copies) = self.unrolling.copies(opener) else { return Ok(false) };
        loops::unroll(r, self, opener, copies).map(|()| true)
    }

    fn carried(&mut self, r: &Rebuilder, opener: Value, vars: &mut Vec<Var>) {
        self.promotion.carried(r.source, opener, vars);
    }
}
