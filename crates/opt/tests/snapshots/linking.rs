//! The passes that change the interfaces of optimised functions.

use libtest_mimic::Failed;
use wavesmith_ir::{Module, Target, Workspace, verify};
use wavesmith_opt::link::Offer;
use wavesmith_opt::{Editor, Optimizer};

pub fn edit(pass: &str, options: &[&str], module: &mut Module, target: Target) -> Result<(), Failed> {
    let (optimizer, workspace) = (&mut Optimizer::default(), &mut Workspace::default());
    let Module { decls, functions } = module;
    for function in functions.iter_mut() {
        let mut editor = Editor { optimizer, workspace, decls, function, target };
        match pass {
            "position" => {
                editor.keep_position(&[]);
                editor.drop_unread_inputs();
            }
            "depth" => editor.keep_depth(options.contains(&"coverage"), &[]),
            _ => {}
        }
    }
    for [vertex, fragment] in functions.as_chunks_mut().0.iter_mut().filter(|_| pass == "link") {
        let offer = Offer::of(decls, vertex, &[])?;
        offer.check(decls, fragment, &[])?;
        let mut editor = Editor { optimizer, workspace, decls, function: fragment, target };
        editor.propagate_constants(&offer);
        let packing = editor.link_inputs(&offer, &[]);
        Editor { function: vertex, ..editor }.link_outputs(&packing, &[]);
    }
    Ok(functions.iter().try_for_each(|function| verify(decls, function, target))?)
}

/// What is said of each function after the first, as the stage that follows the first.
pub fn messages(Module { decls, functions }: &Module) -> String {
    let offer = Offer::of(decls, &functions[0], &[]).expect("text has no ports");
    let verdicts = functions[1..].iter().flat_map(|next| {
        let lines = match offer.check(decls, next, &[]) {
            Ok(warnings) if warnings.is_empty() => vec!["links".to_owned()],
            Ok(warnings) => warnings.iter().map(|warning| format!("warning: {warning}")).collect(),
            Err(error) => vec![format!("error: {error}")],
        };
        lines.into_iter().map(|line| format!("{}: {line}\n", next.entry.name))
    });
    verdicts.collect()
}
