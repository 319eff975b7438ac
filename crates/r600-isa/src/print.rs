//! Instructions as text. No assembler reads it: the names are AMD's, and the operands look like Mesa's.

use std::fmt::{self, Display, Formatter, from_fn};

use crate::{
    Alu, Bundle, Control, ControlForm, Fetch, FetchForm, Operand, Predicate, Program, Select, Source, TRANSCENDENTAL,
    Transfer,
};

fn letter(channel: u8) -> char {
    ['x', 'y', 'z', 'w'].get(usize::from(channel)).copied().unwrap_or('?')
}

fn letters(selects: &[Select]) -> impl Display {
    from_fn(|f| selects.iter().try_for_each(|&select| write!(f, "{}", char::from(b"xyzw01?_"[select as usize]))))
}

fn register(number: u8, relative: bool) -> impl Display {
    from_fn(move |f| if relative { write!(f, "R[{number}+AR]") } else { write!(f, "R{number}") })
}

/// A resource's number, with the index register that is added to it.
fn indexed(name: &str, number: u8, index: u8) -> impl Display {
    from_fn(move |f| match index {
        0 => write!(f, "{name}{number}"),
        _ => write!(f, "{name}{number}+IDX{}", index - 1),
    })
}

fn flags(f: &mut Formatter, flags: &[(bool, &str)]) -> fmt::Result {
    flags.iter().filter(|flag| flag.0).try_for_each(|flag| write!(f, " {}", flag.1))
}

/// Those that are not zero.
fn numbers(f: &mut Formatter, numbers: &[(&str, i32)]) -> fmt::Result {
    numbers.iter().filter(|number| number.1 != 0).try_for_each(|(name, value)| write!(f, " {name}:{value}"))
}

impl Source {
    fn write(&self, f: &mut Formatter, literals: Option<&[u32; 4]>) -> fmt::Result {
        let (channel, bar) = (letter(self.channel), if self.absolute { "|" } else { "" });
        write!(f, "{}{bar}", if self.negate { "-" } else { "" })?;
        match self.operand {
            Operand::Gpr(number) => write!(f, "{}.{channel}", register(number, self.relative)),
            Operand::Cached { lock, index } => {
                write!(f, "KC{lock}[{index}{}].{channel}", if self.relative { "+AR" } else { "" })
            }
            Operand::Zero => f.write_str("0"),
            Operand::OneFloat => f.write_str("1.0"),
            Operand::OneInteger => f.write_str("1"),
            Operand::MinusOneInteger => f.write_str("-1"),
            Operand::Half => f.write_str("0.5"),
            Operand::Literal => match literals {
                Some(literals) => write!(f, "{:#010x}", literals[usize::from(self.channel % 4)]),
                None => write!(f, "literal.{channel}"),
            },
            Operand::PreviousVector => write!(f, "PV.{channel}"),
            Operand::PreviousScalar => f.write_str("PS"),
            Operand::Queue => f.write_str("OQA"),
            Operand::QueuePop => f.write_str("OQAP"),
            Operand::Parameter(index) => write!(f, "Param{index}.{channel}"),
            Operand::WAVE_ID => f.write_str("HW_WAVE_ID"),
            Operand::SIMD_ID => f.write_str("SIMD_ID"),
            Operand::ENGINE_ID => f.write_str("SE_ID"),
            Operand::Special(selector) => write!(f, "SRC{selector}"),
        }?;
        f.write_str(bar)
    }
}

impl Alu {
    fn write(&self, f: &mut Formatter, is_scalar: bool, literals: Option<&[u32; 4]>) -> fmt::Result {
        let channel = letter(self.channel);
        match self.writes {
            true => write!(f, "{} {}.{channel}", self.op, register(self.gpr, self.relative))?,
            false => write!(f, "{} __.{channel}", self.op)?,
        }
        for source in self.used_sources() {
            f.write_str(", ")?;
            source.write(f, literals)?;
        }
        let swizzles: &[&str] = match is_scalar {
            true => &["", "SCL_122", "SCL_212", "SCL_221"],
            false => &["", "VEC_021", "VEC_120", "VEC_102", "VEC_201", "VEC_210"],
        };
        let named = [
            (self.scale as u8 != 0, ["", "*2", "*4", "/2"][self.scale as usize]),
            (self.clamp, "CLAMP"),
            (self.sets_active, "UPDATE_EXEC_MASK"),
            (self.sets_predicate, "UPDATE_PRED"),
            (self.predicate == Predicate::IfClear, "PRED_SEL_ZERO"),
            (self.predicate == Predicate::IfSet, "PRED_SEL_ONE"),
            (self.swizzle != 0, swizzles.get(usize::from(self.swizzle)).unwrap_or(&"BAD_SWIZZLE")),
        ];
        flags(f, &named)?;
        // Cayman's `MOVA_INT` picks the index register that it sets by its destination.
        let target = if self.op == crate::AluOp::MOVA_INT && !self.writes { self.gpr } else { 0 };
        numbers(f, &[("INDEX_MODE", self.index_mode.into()), ("OFFSET", self.lds_offset.into()), ("TO", target.into())])
    }
}

impl Display for Alu {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.write(f, false, None)
    }
}

impl Bundle {
    fn lines(&self) -> impl Iterator<Item = impl Display> {
        self.instructions().map(move |(slot, alu)| {
            from_fn(move |f| {
                write!(f, "{}: ", ['x', 'y', 'z', 'w', 't'][slot])?;
                alu.write(f, slot == TRANSCENDENTAL, Some(&self.literals))
            })
        })
    }
}

/// On one line.
impl Display for Bundle {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.lines().enumerate().try_for_each(|(index, line)| write!(f, "{}{line}", if index > 0 { "; " } else { "" }))
    }
}

impl Display for Fetch {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { texture, vertex, scratch, .. } = self;
        let (form, source) = (self.op.form(), register(self.source, self.source_relative));
        let selects = letters(&self.source_select[..if form == FetchForm::Texture { 4 } else { 1 }]);
        write!(f, "{} {}.{}, {source}.{selects}", self.op, register(self.gpr, self.relative), letters(&self.select))?;
        if form != FetchForm::Scratch {
            write!(f, ", {}", indexed("RID", self.resource, self.resource_index))?;
        }
        if form == FetchForm::Texture {
            write!(f, ", {} CT:", indexed("SID", texture.sampler, texture.sampler_index))?;
            texture.normalized.iter().try_for_each(|&normalized| f.write_str(if normalized { "N" } else { "U" }))?;
        }
        let [x, y, z] = texture.offsets.map(i32::from);
        let named = [
            ("MODE", texture.mode.into()),
            ("BIAS", texture.bias.into()),
            ("OX", x),
            ("OY", y),
            ("OZ", z),
            ("OFFSET", vertex.offset.into()),
            ("FORMAT", vertex.data_format.into()),
            ("NUMBER", vertex.number_format.into()),
            ("SWAP", vertex.endian_swap.into()),
            ("MEGA", if vertex.mega_fetch { i32::from(vertex.mega_fetch_count) + 1 } else { 0 }),
            ("BASE", scratch.base.into()),
            ("SIZE", scratch.array_size.into()),
            ("ES", scratch.element_size.into()),
            ("BURST", scratch.burst.into()),
        ];
        numbers(f, &named)?;
        let named = [
            (vertex.signed, "SIGNED"),
            (vertex.has_no_zero, "NO_ZERO"),
            (vertex.uses_resource_format, "USE_CONST_FIELDS"),
            (vertex.ignores_stride, "NO_STRIDE"),
            (form == FetchForm::Vertex && vertex.base == 0, "VERTEX"),
            (form == FetchForm::Vertex && vertex.base == 1, "INSTANCE"),
            (scratch.indexed, "INDEXED"),
            (scratch.uncached, "UNCACHED"),
            (self.whole_quad, "WHOLE_QUAD"),
            (self.alternate, "ALT_CONST"),
        ];
        flags(f, &named)
    }
}

impl Transfer {
    fn write(&self, f: &mut Formatter, form: ControlForm) -> fmt::Result {
        let data = register(self.gpr, self.relative);
        if form == ControlForm::Export {
            let kind = ["PIXEL", "POS", "PARAM"].get(usize::from(self.kind)).unwrap_or(&"?");
            write!(f, " {kind}{}, {data}.{}", self.base, letters(&self.select))?;
            return numbers(f, &[("BURST", self.burst.into())]);
        }
        match form {
            ControlForm::Rat => write!(f, " {} {}", self.rat_op, indexed("RAT", self.rat, self.rat_index))?,
            _ => write!(f, " {}", self.base)?,
        }
        let written = Select::IN_ORDER.map(|at| if self.mask >> at as u8 & 1 == 1 { at } else { Select::Masked });
        write!(f, ", {data}.{}", letters(&written))?;
        if self.kind & Self::INDEXED != 0 {
            write!(f, ", R{}", self.index_gpr)?;
        }
        numbers(
            f,
            &[("BURST", self.burst.into()), ("ES", self.element_size.into()), ("SIZE", self.array_size.into())],
        )?;
        flags(f, &[(self.kind & Self::ACKNOWLEDGED != 0, "ACK")])
    }
}

impl Display for Control {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let form = self.op.form();
        write!(f, "{}", self.op)?;
        match form {
            ControlForm::Plain => numbers(f, &[("ADDR", self.address as i32), ("STREAM", self.count.into())])?,
            ControlForm::Branch => write!(f, " @{}", self.address)?,
            ControlForm::AluClause | ControlForm::FetchClause => {
                write!(f, " @{}, {}", self.address, u32::from(self.count) + 1)?;
            }
            ControlForm::Extension => {}
            ControlForm::Export | ControlForm::Memory | ControlForm::Rat => self.transfer.write(f, form)?,
        }
        for (index, lock) in self.locks.iter().enumerate() {
            if lock.lines > 0 {
                let first = 16 * u32::from(lock.line);
                let (end, moved) =
                    (first + 16 * u32::from(lock.lines.min(2)), if lock.lines == 3 { "+AL" } else { "" });
                write!(f, " KC{index}[CB{}:{first}-{end}{moved}]", lock.buffer)?;
            }
            if lock.buffer_index > 0 {
                write!(f, " KC{index}+IDX{}", lock.buffer_index - 1)?;
            }
        }
        numbers(
            f,
            &[("POP", self.pop_count.into()), ("COND", self.condition.into()), ("CONST", self.constant.into())],
        )?;
        let named = [
            (
                self.whole_quad,
                if matches!(form, ControlForm::Memory | ControlForm::Rat) { "MARK" } else { "WHOLE_QUAD" },
            ),
            (self.valid_pixels, "VALID_PIXELS"),
            (self.alternate, "ALT_CONST"),
            (!self.barrier, "NO_BARRIER"),
            (self.ends_program, "END_OF_PROGRAM"),
        ];
        flags(f, &named)
    }
}

impl Program {
    /// A line for each instruction, led by its address. A clause stands below the instruction that starts it, and a
    /// star opens each bundle.
    pub fn listing(&self) -> impl Display {
        from_fn(|f| {
            for (address, control) in self.control.iter().enumerate() {
                writeln!(f, "{address:5}  {control}")?;
                for (start, bundle) in self.placed_bundles(control) {
                    for (address, line) in (start..).zip(bundle.lines()) {
                        writeln!(f, "{address:11}  {} {line}", if address == start { '*' } else { ' ' })?;
                    }
                }
                self.placed_fetches(control).try_for_each(|(address, fetch)| writeln!(f, "{address:11}  {fetch}"))?;
            }
            Ok(())
        })
    }
}
