//! Prints what surrounds the instructions: types, specialisation constants, globals and entry points.

use super::print_body;
use super::spelling::{self, FLOATS, SLOTS, quote};
use crate::{
    Declarations, EntryPoint, Function, Global, ImageType, Interpolation, Length, MatrixLayout, Module, Per, Phase,
    Sampling, Slot, SpecKind, Type, TypeDef, Varying,
};
use hashbrown::HashMap;
use std::fmt::{self, Display, Formatter};

impl Display for Module {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        print(out, &self.decls, &self.functions)
    }
}

/// The names of what is declared.
pub(super) struct Names<'a> {
    pub decls: &'a Declarations,
    structs: HashMap<Type, usize>,
    globals: Vec<String>,
}

impl<'a> Names<'a> {
    fn new(decls: &'a Declarations) -> Self {
        let structs = decls.types.iter().filter(|(_, def)| matches!(def, TypeDef::Struct { .. }));
        let mut taken = hashbrown::HashSet::new();
        let globals = decls.globals.iter().enumerate().map(|(index, Global { name, .. })| {
            if spelling::is_identifier(name) && taken.insert(name) { name.clone() } else { index.to_string() }
        });
        Self { decls, structs: structs.map(|(ty, _)| ty).zip(0..).collect(), globals: globals.collect() }
    }

    pub fn global(&self, index: u32) -> String {
        format!("@{}", self.globals.get(index as usize).map_or("?", String::as_str))
    }

    pub fn ty(&self, ty: Type) -> String {
        match self.decls.types.def(ty) {
            None if ty.is_numeric() => spelling::numeric_type(ty),
            None => "void".into(),
            Some(TypeDef::Struct { .. }) => format!("${}", self.structs[&ty]),
            Some(&TypeDef::Array { element, length, stride }) => {
                format!("[{} x {}{}]", length_text(length), self.ty(element), labelled("stride", stride))
            }
            Some(&TypeDef::Pointer { space, pointee, matrix }) => {
                format!("ptr<{} {}{}>", space.name(), self.ty(pointee), matrix_text(matrix))
            }
            Some(&TypeDef::Opaque { id, part }) => {
                format!("opaque<{id}{}>", part.map(|part| format!(" {}", self.ty(part))).unwrap_or_default())
            }
            Some(TypeDef::Sampler) => "sampler".into(),
            Some(&TypeDef::Image(image)) => format!("image<{}>", image_text(image)),
            Some(&TypeDef::SampledImage(image)) => format!("sampled_image<{}>", image_text(image)),
        }
    }

    fn declarations(&self) -> Vec<String> {
        let decls = self.decls;
        let mut lines: Vec<_> = decls.files.iter().map(|file| format!("file {}", quote(file))).collect();
        lines.extend(decls.vulkan_memory_model.then(|| "vulkan_memory_model".into()));
        for (index, spec) in decls.specs.iter().enumerate() {
            let literal = |bits| spelling::literal(spec.ty.scalar(), bits);
            let value = match &spec.kind {
                SpecKind::Open { id, default } => format!("id {id} default {}", literal(*default)),
                SpecKind::Opaque => "opaque".into(),
                SpecKind::Literal(bits) => literal(*bits),
                SpecKind::Derived { op, args } => format!("{} {}", op.name(), list(args, |arg| format!("#{arg}"))),
            };
            lines.push(format!("spec #{index}: {} = {value}", self.ty(spec.ty)));
        }
        for (ty, def) in decls.types.iter() {
            if let TypeDef::Struct { members, block } = def {
                let members = list(members, |member| {
                    self.ty(member.ty) + &labelled("offset", member.offset) + &matrix_text(member.matrix)
                });
                lines.push(format!("{} {} {{ {members} }}", if *block { "block" } else { "struct" }, self.ty(ty)));
            }
        }
        lines.extend((0..).zip(&decls.globals).map(|(index, global)| self.global_line(index, global)));
        lines
    }

    fn global_line(&self, index: u32, global: &Global) -> String {
        let mut line = format!("{} {}: {}", global.space.name(), self.global(index), self.ty(global.ty));
        if !global.name.is_empty() && global.name != self.globals[index as usize] {
            line += &format!(" name {}", quote(&global.name));
        }
        line += &labelled("set", global.binding.map(|at| at.set));
        line += &labelled("binding", global.binding.map(|at| at.binding));
        line += &labelled("attachment", global.input_attachment);
        line += &word("aliased", global.aliased);
        line += &word("unreadable", !global.readable);
        let usual = Global::new(global.space, global.ty).writable;
        line += &word(if usual { "unwritable" } else { "writable" }, global.writable != usual);
        if !global.initializer.is_empty() {
            line += &format!(" = [{}]", list(&global.initializer, |&bits| spelling::unsigned(bits)));
        }
        line
    }

    pub fn varying(&self, varying: &Varying) -> String {
        let nonzero = |label, number| labelled(label, (number != 0).then_some(number));
        let slot = match varying.slot {
            Slot::Location { location, component, index } => {
                format!("location {location}{}{}", nonzero("component", component), nonzero("index", index))
            }
            Slot::ClipDistance(index) => format!("clip_distance {index}"),
            Slot::CullDistance(index) => format!("cull_distance {index}"),
            Slot::TessLevelOuter(index) => format!("tess_level_outer {index}"),
            Slot::TessLevelInner(index) => format!("tess_level_inner {index}"),
            slot => SLOTS.iter().find(|named| named.0 == slot).expect("every slot has a name").1.into(),
        };
        let mut line = format!("{} {slot}", self.ty(varying.ty));
        line += &word(varying.per.name(), varying.per != Per::Invocation);
        line += &word(varying.interpolation.name(), varying.interpolation != Interpolation::Perspective);
        line += &word(varying.sampling.name(), varying.sampling != Sampling::Center);
        line += &word("signed", varying.signed);
        line += &word("invariant", varying.invariant);
        line += &word("relaxed", varying.relaxed);
        if varying.global != Varying::NO_GLOBAL {
            line += &format!(" in {}", self.global(varying.global));
            line.extend(varying.path.iter().map(|index| format!("[{index}]")));
        }
        line
    }
}

pub(super) fn print(out: &mut Formatter, decls: &Declarations, functions: &[Function]) -> fmt::Result {
    let names = Names::new(decls);
    let declarations = names.declarations();
    declarations.iter().try_for_each(|line| writeln!(out, "{line}"))?;
    for (index, function) in functions.iter().enumerate() {
        if index > 0 || !declarations.is_empty() {
            writeln!(out)?;
        }
        print_body::print(out, &names, function)?;
    }
    Ok(())
}

/// What follows an entry point's stage.
pub(super) fn modes(entry: &EntryPoint) -> String {
    let mut text = String::new();
    if entry.phase != Phase::Single {
        text += &format!(" phase {}", entry.phase.name());
    }
    if entry.workgroup_size != [Length::Fixed(1); 3] {
        text += &format!(" size {}", entry.workgroup_size.map(length_text).join(" "));
    }
    let modes = entry.primitives;
    let named = |label: &str, name: Option<&str>| name.map(|name| format!(" {label} {name}")).unwrap_or_default();
    let count = |label, count| labelled(label, (count != 0).then_some(count));
    text.extend([
        named("takes", modes.input.map(|primitive| primitive.name())),
        named("makes", modes.output.map(|primitive| primitive.name())),
        count("vertices", modes.max_vertices),
        count("primitives", modes.max_primitives),
        count("invocations", modes.invocations),
        named("domain", modes.domain.map(|domain| domain.name())),
        named("spacing", modes.spacing.map(|spacing| spacing.name())),
        named("winding", modes.winding.map(|winding| winding.name())),
        word("point_mode", modes.point_mode),
    ]);
    text += &flag_names(entry.modes, " ");
    for (ty, controls) in FLOATS.into_iter().zip(entry.float_controls).filter(|(_, controls)| !controls.is_empty()) {
        text += &format!(" {}{}", ty.name(), flag_names(controls, "."));
    }
    text
}

pub(super) fn flag_names(flags: impl bitflags::Flags, separator: &str) -> String {
    flags.iter_names().map(|(name, _)| separator.to_owned() + &name.to_lowercase()).collect()
}

pub(super) fn list<T>(items: impl IntoIterator<Item = T>, text: impl FnMut(T) -> String) -> String {
    items.into_iter().map(text).collect::<Vec<_>>().join(", ")
}

fn word(word: &str, present: bool) -> String {
    if present { format!(" {word}") } else { String::new() }
}

fn labelled(label: &str, number: Option<u32>) -> String {
    number.map(|number| format!(" {label} {number}")).unwrap_or_default()
}

fn length_text(length: Length) -> String {
    match length {
        Length::Fixed(length) => length.to_string(),
        Length::Spec(index) => format!("#{index}"),
        Length::Runtime => "?".into(),
    }
}

fn matrix_text(matrix: MatrixLayout) -> String {
    labelled("stride", (matrix.stride != 0).then_some(matrix.stride)) + &word("row_major", matrix.row_major)
}

fn image_text(image: ImageType) -> String {
    format!("{} {}", image.dimension.name(), image.texel.name())
        + &word("signed", image.signed)
        + &word("depth", image.depth)
        + &word("storage", image.storage)
        + &labelled("format", (image.format != 0).then_some(image.format.into()))
}
