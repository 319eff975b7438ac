//! What a converted shader declares, read from its SPIR-V, and the bindings and locations that link it.

use std::collections::HashMap;

use spirv::{Decoration, Op, StorageClass};

#[derive(Clone, Default)]
struct Id {
    op: Option<Op>,
    /// Without the result id.
    operands: Vec<u32>,
    name: String,
    /// Where in the module the value of each decoration is.
    decorations: HashMap<Decoration, usize>,
    members: Vec<Id>,
}

pub struct Module {
    pub words: Vec<u32>,
    ids: Vec<Id>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Input,
    Output,
    UniformBlock,
    StorageBlock,
    Sampler,
    Image,
}

#[derive(Clone)]
pub struct Variable {
    id: u32,
    /// Its type, inside any arrays.
    ty: u32,
    pub kind: Kind,
    /// Of a block, the block's name.
    pub name: String,
    /// How many elements its arrays have.
    pub count: u32,
}

/// A type at an offset of a block.
#[derive(Clone, Copy)]
struct Part {
    ty: u32,
    offset: u32,
    /// From one column of a matrix to the next, and from one row to the next.
    steps: Option<[u32; 2]>,
    matrix_stride: u32,
    row_major: bool,
}

fn text(words: &[u32]) -> String {
    words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).map(char::from).collect()
}

impl Id {
    fn member(&mut self, index: u32) -> &mut Id {
        self.members.resize(self.members.len().max(index as usize + 1), Id::default());
        &mut self.members[index as usize]
    }
}

impl Module {
    /// Takes what glslang wrote, and so trusts it.
    pub fn new(bytes: &[u8]) -> Self {
        let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let (mut ids, mut at) = (vec![Id::default(); words[3] as usize], 5);
        while let Some(op) = words.get(at).and_then(|word| Op::from_u32(word & 0xffff)).filter(|&op| op != Op::Function)
        {
            let operands = &words[at + 1..at + (words[at] >> 16) as usize];
            let decorate = |id: &mut Id, index: usize| {
                id.decorations.extend(Decoration::from_u32(operands[index]).map(|which| (which, at + index + 2)));
            };
            let first = operands.first().map_or(0, |&id| id as usize);
            match op {
                Op::Name => ids[first].name = text(&operands[1..]),
                Op::MemberName => ids[first].member(operands[1]).name = text(&operands[2..]),
                Op::Decorate => decorate(&mut ids[first], 1),
                Op::MemberDecorate => decorate(ids[first].member(operands[1]), 2),
                Op::Constant | Op::Variable => {
                    let id = &mut ids[operands[1] as usize];
                    (id.op, id.operands) = (Some(op), [&operands[..1], &operands[2..]].concat());
                }
                _ if (Op::TypeVoid as u32..=Op::TypePointer as u32).contains(&(op as u32)) => {
                    (ids[first].op, ids[first].operands) = (Some(op), operands[1..].to_vec());
                }
                _ => {}
            }
            at += 1 + operands.len();
        }
        Self { words, ids }
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    fn id(&self, id: u32) -> &Id {
        &self.ids[id as usize]
    }

    fn value(&self, id: &Id, decoration: Decoration) -> Option<u32> {
        id.decorations.get(&decoration).map(|&at| self.words[at])
    }

    pub fn decoration(&self, variable: &Variable, decoration: Decoration) -> Option<u32> {
        self.value(self.id(variable.id), decoration)
    }

    /// Changes a decoration that the variable has.
    pub fn redecorate(&mut self, variable: &Variable, decoration: Decoration, value: u32) {
        if let Some(&at) = self.id(variable.id).decorations.get(&decoration) {
            self.words[at] = value;
        }
    }

    fn length(&self, array: &Id) -> u32 {
        self.id(array.operands[1]).operands[1]
    }

    pub fn variables(&self) -> Vec<Variable> {
        let variable = |(variable, id): (&Id, u32)| {
            let (mut ty, mut count) = (self.id(variable.operands[0]).operands[1], 1);
            while self.id(ty).op == Some(Op::TypeArray) {
                (count, ty) = (count * self.length(self.id(ty)), self.id(ty).operands[0]);
            }
            let has = |decoration| self.id(ty).decorations.contains_key(&decoration);
            let kind = match StorageClass::from_u32(variable.operands[1])? {
                StorageClass::Input => Kind::Input,
                StorageClass::Output => Kind::Output,
                StorageClass::Uniform => Kind::UniformBlock,
                StorageClass::StorageBuffer => Kind::StorageBlock,
                StorageClass::UniformConstant if self.id(ty).op == Some(Op::TypeImage) => Kind::Image,
                StorageClass::UniformConstant => Kind::Sampler,
                _ => return None,
            };
            let name = if has(Decoration::Block) { &self.id(ty).name } else { &variable.name };
            Some(Variable { id, ty, kind, name: name.clone(), count })
        };
        self.ids.iter().zip(0..).filter(|(id, _)| id.op == Some(Op::Variable)).filter_map(variable).collect()
    }

    /// Whether a sampler or an image is for a plain 2D image of floats.
    pub fn is_plain_2d(&self, variable: &Variable) -> bool {
        let ty = self.id(variable.ty);
        let image = if ty.op == Some(Op::TypeSampledImage) { self.id(ty.operands[0]) } else { ty };
        matches!(image.operands[..], [texel, 1, _, 0, 0, ..] if self.id(texel).op == Some(Op::TypeFloat))
    }

    /// How many locations an input takes, if no element is wider than one.
    pub fn locations(&self, variable: &Variable) -> u32 {
        let ty = self.id(variable.ty);
        variable.count * if ty.op == Some(Op::TypeMatrix) { ty.operands[1] } else { 1 }
    }

    /// The offset and size of each scalar in a part of a block, such as `lights[1].position`, columns first.
    /// The empty path is the whole block.
    pub fn scalars(&self, block: &Variable, path: &str) -> Option<Vec<(u32, u32)>> {
        let mut part = Part { ty: block.ty, offset: 0, steps: None, matrix_stride: 0, row_major: false };
        for step in path.split(['.', '[', ']']).filter(|step| !step.is_empty()) {
            let named = self.id(part.ty).members.iter().position(|member| member.name == step);
            part = *self.parts(part).get(named.or(step.parse().ok())?)?;
        }
        let (mut pending, mut scalars) = (vec![part], Vec::new());
        while let Some(part) = pending.pop() {
            match self.id(part.ty).op {
                Some(Op::TypeInt | Op::TypeFloat) => scalars.push((part.offset, self.id(part.ty).operands[0] / 8)),
                _ => pending.extend(self.parts(part).into_iter().rev()),
            }
        }
        Some(scalars)
    }

    fn parts(&self, whole: Part) -> Vec<Part> {
        let ty = self.id(whole.ty);
        let scalar_bytes = |vector: &Id| self.id(vector.operands[0]).operands[0] / 8;
        let repeated = |count: u32, stride: u32, steps| {
            (0..count)
                .map(|index| Part { ty: ty.operands[0], offset: whole.offset + index * stride, steps, ..whole })
                .collect()
        };
        let member = |(member, &ty): (&Id, &u32)| Part {
            ty,
            offset: whole.offset + self.value(member, Decoration::Offset).unwrap_or(0),
            steps: None,
            matrix_stride: self.value(member, Decoration::MatrixStride).unwrap_or(0),
            row_major: member.decorations.contains_key(&Decoration::RowMajor),
        };
        match ty.op {
            Some(Op::TypeStruct) => ty.members.iter().zip(&ty.operands).map(member).collect(),
            Some(Op::TypeArray) => {
                repeated(self.length(ty), self.value(ty, Decoration::ArrayStride).unwrap_or(0), None)
            }
            Some(Op::TypeMatrix) => {
                let mut steps = [whole.matrix_stride, scalar_bytes(self.id(ty.operands[0]))];
                steps.rotate_left(whole.row_major.into());
                repeated(ty.operands[1], steps[0], Some(steps))
            }
            Some(Op::TypeVector) => {
                repeated(ty.operands[1], whole.steps.map_or(scalar_bytes(ty), |steps| steps[1]), None)
            }
            _ => Vec::new(),
        }
    }
}
