//! The passes that take phases off optimised fragment shaders.

use libtest_mimic::Failed;
use wavesmith_ir::{Binding, Module, Op, Target, Workspace, verify};
use wavesmith_opt::split::{Rates, Request};
use wavesmith_opt::{Editor, Optimizer};

/// Puts each early phase before what is left of its function.
pub fn edit(pass: &str, module: &mut Module, target: Target) -> Result<(), Failed> {
    let (optimizer, workspace, decls) = (&mut Optimizer::default(), &mut Workspace::default(), &mut module.decls);
    let request = Request { attachments: 1, binding: Binding { set: 1, binding: 0 } };
    for mut function in std::mem::take(&mut module.functions) {
        let mut editor = Editor { optimizer, workspace, decls, function: &mut function, target };
        let earlier = match pass {
            "coarse" => editor.split_coarse(request, [2, 2])?,
            "pixel" => editor.split_pixel(request)?,
            _ => None,
        };
        module
            .functions
            .extend(earlier.into_iter().flat_map(|phase| phase.depth_pass.into_iter().chain([phase.function])));
        module.functions.push(function);
    }
    Ok(module.functions.iter().try_for_each(|function| verify(decls, function, target))?)
}

/// The rate of each output.
pub fn rates(Module { decls, functions }: &Module) -> String {
    let line = |function| {
        let rates = Rates::of(decls, function);
        let outputs = function.body.iter().filter(|(_, inst)| inst.op == Op::Output);
        let names: Vec<_> = outputs.map(|(_, inst)| rates.rate(inst.arg(0)).name()).collect();
        format!("{}: {}\n", function.entry.name, names.join(", "))
    };
    functions.iter().map(line).collect()
}
