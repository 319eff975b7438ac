//! Parses what surrounds the instructions: types, specialisation constants, globals and entry points.

use super::lexer::{LINE_END, Lexer, flags};
use super::spelling::{self, FLOATS, SLOTS};
use crate::{
    Binding, Declarations, Dimension, Domain, EntryPoint, Error, Global, ImageType, Interpolation, Length,
    MatrixLayout, Member, Module, Op, Per, Phase, Primitive, PrimitiveModes, Sampling, Scalar, Slot, Space, Spacing,
    Spec, SpecKind, Stage, Type, TypeDef, Varying, Winding,
};
use hashbrown::HashMap;

impl std::str::FromStr for Module {
    type Err = Error;

    /// Builds exactly what the text says, without simplifying or [verifying](crate::verify) it.
    fn from_str(text: &str) -> Result<Self, Error> {
        let mut parser = Parser {
            lexer: Lexer::new(text),
            decls: Declarations::default(),
            structs: HashMap::new(),
            globals: HashMap::new(),
        };
        let mut functions = Vec::new();
        while !parser.lexer.peek().is_empty() {
            if parser.lexer.eat("func") {
                functions.push(parser.function()?);
            } else {
                parser.declaration()?;
            }
            parser.lexer.expect(LINE_END)?;
        }
        Ok(Self { decls: parser.decls, functions })
    }
}

pub(super) struct Parser<'a> {
    pub lexer: Lexer<'a>,
    pub decls: Declarations,
    structs: HashMap<&'a str, Type>,
    globals: HashMap<&'a str, u32>,
}

impl Parser<'_> {
    /// Items between commas, up to and including `close`.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let mut items = Vec::new();
        while !self.lexer.eat(close) {
            if !items.is_empty() {
                self.lexer.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn declaration(&mut self) -> Result<(), Error> {
        if self.lexer.eat("file") {
            self.decls.files.push(self.lexer.string()?);
        } else if self.lexer.eat("vulkan_memory_model") {
            self.decls.vulkan_memory_model = true;
        } else if self.lexer.eat("spec") {
            self.spec()?;
        } else if let Some(kind) = self.lexer.take(|word| matches!(word, "struct" | "block").then_some(word)) {
            let name = self.lexer.name('$')?;
            self.lexer.expect("{")?;
            let members = self.list("}", |parser| {
                Ok(Member { ty: parser.ty()?, offset: parser.lexer.labelled("offset")?, matrix: parser.matrix()? })
            })?;
            self.structs.insert(name, self.decls.types.intern(TypeDef::Struct { members, block: kind == "block" }));
        } else {
            let space = self.lexer.read("a declaration", Space::from_name)?;
            self.global(space)?;
        }
        Ok(())
    }

    fn spec(&mut self) -> Result<(), Error> {
        self.lexer.expect(&format!("#{}", self.decls.specs.len()))?;
        self.lexer.expect(":")?;
        let ty = self.ty()?;
        self.lexer.expect("=")?;
        let scalar = ty.scalar();
        let kind = if self.lexer.eat("opaque") {
            SpecKind::Opaque
        } else if let Some(id) = self.lexer.labelled("id")? {
            self.lexer.expect("default")?;
            SpecKind::Open { id, default: self.lexer.literal(scalar)? }
        } else if let Some(op) = self.lexer.take(Op::from_name) {
            let mut args = vec![self.spec_index()?];
            while self.lexer.eat(",") {
                args.push(self.spec_index()?);
            }
            SpecKind::Derived { op, args }
        } else {
            SpecKind::Literal(self.lexer.literal(scalar)?)
        };
        self.decls.specs.push(Spec { ty, kind });
        Ok(())
    }

    pub fn spec_index(&mut self) -> Result<u32, Error> {
        let declared = self.decls.specs.len() as u32;
        self.lexer.read("a declared specialisation constant", |name| {
            name.strip_prefix('#')?.parse().ok().filter(|&index| index < declared)
        })
    }

    fn global(&mut self, space: Space) -> Result<(), Error> {
        let name = self.lexer.name('@')?;
        self.lexer.expect(":")?;
        let mut global = Global::new(space, self.ty()?);
        if self.lexer.eat("name") {
            global.name = self.lexer.string()?;
        } else if spelling::is_identifier(&name[1..]) {
            global.name = name[1..].into();
        }
        if let Some(set) = self.lexer.labelled("set")? {
            self.lexer.expect("binding")?;
            global.binding = Some(Binding { set, binding: self.lexer.number()? });
        }
        global.input_attachment = self.lexer.labelled("attachment")?;
        global.aliased = self.lexer.eat("aliased");
        global.readable = !self.lexer.eat("unreadable");
        global.writable ^= self.lexer.eat(if global.writable { "unwritable" } else { "writable" });
        if self.lexer.eat("=") {
            self.lexer.expect("[")?;
            global.initializer = self.list("]", |parser| parser.lexer.literal(Scalar::I64))?;
        }
        self.globals.insert(name, self.decls.globals.len() as u32);
        self.decls.globals.push(global);
        Ok(())
    }

    pub fn global_index(&mut self) -> Result<u32, Error> {
        self.lexer.read("a declared global", |name| self.globals.get(name).copied())
    }

    pub fn ty(&mut self) -> Result<Type, Error> {
        let def = if self.lexer.eat("[") {
            let length = self.length()?;
            self.lexer.expect("x")?;
            let def = TypeDef::Array { length, element: self.ty()?, stride: self.lexer.labelled("stride")? };
            self.lexer.expect("]")?;
            def
        } else if self.lexer.eat("ptr") {
            self.lexer.expect("<")?;
            let space = self.lexer.read("a memory space", Space::from_name)?;
            let def = TypeDef::Pointer { space, pointee: self.ty()?, matrix: self.matrix()? };
            self.lexer.expect(">")?;
            def
        } else if self.lexer.eat("image") {
            TypeDef::Image(self.image()?)
        } else if self.lexer.eat("sampled_image") {
            TypeDef::SampledImage(self.image()?)
        } else if self.lexer.eat("opaque") {
            self.lexer.expect("<")?;
            let (id, part) = (self.lexer.number()?, (self.lexer.peek() != ">").then(|| self.ty()).transpose()?);
            self.lexer.expect(">")?;
            TypeDef::Opaque { id, part }
        } else if self.lexer.eat("sampler") {
            TypeDef::Sampler
        } else {
            let named = |name| self.structs.get(name).copied().or_else(|| spelling::parse_numeric_type(name));
            return self.lexer.read("a type", named);
        };
        Ok(self.decls.types.intern(def))
    }

    fn length(&mut self) -> Result<Length, Error> {
        Ok(match self.lexer.peek() {
            _ if self.lexer.eat("?") => Length::Runtime,
            name if name.starts_with('#') => Length::Spec(self.spec_index()?),
            _ => Length::Fixed(self.lexer.number()?),
        })
    }

    fn matrix(&mut self) -> Result<MatrixLayout, Error> {
        Ok(MatrixLayout { stride: self.lexer.labelled("stride")?.unwrap_or(0), row_major: self.lexer.eat("row_major") })
    }

    fn image(&mut self) -> Result<ImageType, Error> {
        let lexer = &mut self.lexer;
        lexer.expect("<")?;
        let image = ImageType {
            dimension: lexer.read("a dimension", Dimension::from_name)?,
            texel: lexer.read("a scalar type", Scalar::from_name)?,
            signed: lexer.eat("signed"),
            depth: lexer.eat("depth"),
            storage: lexer.eat("storage"),
            format: if lexer.eat("format") { lexer.literal(Scalar::I8)? as u8 } else { 0 },
        };
        lexer.expect(">")?;
        Ok(image)
    }

    /// The stage and what follows it, up to and including the opening brace.
    pub fn modes(&mut self, entry: &mut EntryPoint) -> Result<(), Error> {
        entry.stage = self.lexer.take(Stage::from_name).unwrap_or(Stage::Vertex);
        if self.lexer.eat("phase") {
            entry.phase = self.lexer.read("a phase", Phase::from_name)?;
        }
        if self.lexer.eat("size") {
            entry.workgroup_size = [self.length()?, self.length()?, self.length()?];
        }
        entry.primitives = PrimitiveModes {
            input: self.named("takes", Primitive::from_name)?,
            output: self.named("makes", Primitive::from_name)?,
            max_vertices: self.lexer.labelled("vertices")?.unwrap_or(0),
            max_primitives: self.lexer.labelled("primitives")?.unwrap_or(0),
            invocations: self.lexer.labelled("invocations")?.unwrap_or(0),
            domain: self.named("domain", Domain::from_name)?,
            spacing: self.named("spacing", Spacing::from_name)?,
            winding: self.named("winding", Winding::from_name)?,
            point_mode: self.lexer.eat("point_mode"),
        };
        while let Some(mode) = self.lexer.take(|name| flags([name].into_iter())) {
            entry.modes |= mode;
        }
        for (ty, controls) in FLOATS.into_iter().zip(&mut entry.float_controls) {
            let read = |word: &str| flags(word.strip_prefix(ty.name())?.strip_prefix('.')?.split('.'));
            *controls = self.lexer.take(read).unwrap_or(*controls);
        }
        self.lexer.expect("{")
    }

    /// The name after `label`, if that comes next.
    fn named<T>(&mut self, label: &str, from_name: fn(&str) -> Option<T>) -> Result<Option<T>, Error> {
        self.lexer.eat(label).then(|| self.lexer.read("the name of a mode", from_name)).transpose()
    }

    /// The lines that start with `keyword`.
    pub fn varyings(&mut self, keyword: &str, varyings: &mut Vec<Varying>) -> Result<(), Error> {
        while self.lexer.eat(keyword) {
            self.lexer.expect(&varyings.len().to_string())?;
            self.lexer.expect(":")?;
            varyings.push(self.varying()?);
            self.lexer.expect(LINE_END)?;
        }
        Ok(())
    }

    fn varying(&mut self) -> Result<Varying, Error> {
        let mut varying = Varying::plain(self.ty()?, 0);
        let lexer = &mut self.lexer;
        varying.slot = if let Some(location) = lexer.labelled("location")? {
            let component = lexer.labelled("component")?.unwrap_or(0);
            Slot::Location { location, component, index: lexer.labelled("index")?.unwrap_or(0) }
        } else if let Some(index) = lexer.labelled("clip_distance")? {
            Slot::ClipDistance(index)
        } else if let Some(index) = lexer.labelled("cull_distance")? {
            Slot::CullDistance(index)
        } else if let Some(index) = lexer.labelled("tess_level_outer")? {
            Slot::TessLevelOuter(index)
        } else if let Some(index) = lexer.labelled("tess_level_inner")? {
            Slot::TessLevelInner(index)
        } else {
            lexer.read("a slot", |name| Some(SLOTS.iter().find(|named| named.1 == name)?.0))?
        };
        varying.per = lexer.take(Per::from_name).unwrap_or(varying.per);
        varying.interpolation = lexer.take(Interpolation::from_name).unwrap_or(varying.interpolation);
        varying.sampling = lexer.take(Sampling::from_name).unwrap_or(varying.sampling);
        [varying.signed, varying.invariant, varying.relaxed] =
            ["signed", "invariant", "relaxed"].map(|word| lexer.eat(word));
        if lexer.eat("in") {
            varying.global = self.global_index()?;
            while let Some(index) = self.lexer.labelled("[")? {
                varying.path.push(index);
                self.lexer.expect("]")?;
            }
        }
        Ok(varying)
    }
}
