//! Reads what the driver prints of a shader: its code, its listing, its resources and its inputs and outputs.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail};
use wavesmith_r600_isa::Chip;
use wavesmith_r600_isa::register::*;

use super::opengl_spirv::NAME_PREFIX;
use crate::conformance::r600::listing::{Claim, words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    UniformBuffer,
    StorageBuffer,
    Texture,
    Image,
}

pub struct Dump {
    pub code: Vec<u64>,
    pub claims: BTreeMap<usize, Claim>,
    /// The kind, the binding and the driver's number of each resource.
    pub resources: Vec<(Kind, u32, u32)>,
    /// Members of the driver's `r600_shader` such as `input[1].gpr`, and of NIR's header. Those left out are zero.
    facts: HashMap<String, u32>,
}

/// The last part of the log that starts with `heading`, up to the next shader.
pub fn section<'a>(log: &'a str, heading: &str) -> Option<&'a str> {
    let text = &log[log.rfind(heading)?..];
    text.split("\n-- NIR").next()?.split("\nVertex elements state").next()
}

impl Dump {
    pub fn parse(text: &str) -> Result<Self> {
        let (head, rest) = text.split_once("\nbytecode ").context("the driver printed no code")?;
        let (listing, tail) = rest.split_once("\n-----").context("the driver's listing has no end")?;
        let sizes: Vec<u32> =
            words(listing.lines().next().unwrap_or_default()).iter().filter_map(|word| word.parse().ok()).collect();
        let &[dwords, gprs, stack] = &sizes[..] else { bail!("the driver's listing has no heading") };
        let (mut code, mut claims) = (vec![0u32; dwords as usize], BTreeMap::new());
        for line in listing.lines().skip(2) {
            let words = words(line);
            let address: usize = words[0].parse()?;
            let hexadecimal = |word: &String| u32::from_str_radix(word, 16).ok().filter(|_| word.len() == 8);
            let encoding: Vec<u32> = words[1..].iter().map_while(hexadecimal).collect();
            code.get_mut(address..address + encoding.len())
                .context("code lies past its end")?
                .copy_from_slice(&encoding);
            let rest = &words[1 + encoding.len()..];
            let claim = match encoding.len() {
                1 => continue,
                3 => fetch(rest),
                _ if line.starts_with(' ') => alu(line).with_context(|| format!("cannot read `{line}`"))?,
                _ => control(rest)?,
            };
            claims.insert(address / 2, Claim { line: line.into(), ..claim });
        }

        let members =
            tail.lines().filter_map(|line| line.trim().strip_prefix("shader->")?.strip_suffix(';')?.split_once('='));
        let facts = members.chain(head.lines().filter_map(|line| line.split_once(": ")));
        let facts =
            facts.filter_map(|(name, value)| Some((name.trim().to_owned(), value.replace("true", "1").parse().ok()?)));
        Ok(Self {
            code: code.as_chunks().0.iter().map(|&[low, high]| u64::from(high) << 32 | u64::from(low)).collect(),
            claims,
            // One that the shader does not use has no number.
            resources: head.lines().filter_map(resource).filter(|resource| resource.2 != u32::MAX).collect(),
            facts: facts.chain([("gprs".into(), gprs), ("stack".into(), stack)]).collect(),
        })
    }

    pub fn fact(&self, name: &str) -> u32 {
        self.facts.get(name).copied().unwrap_or(0)
    }

    /// The registers that the driver sets for such a shader.
    pub fn registers(&self, chip: &'static Chip, stage: Stage) -> Registers {
        let mut registers = Registers::new(chip);
        for (field, value) in [(NUM_GPRS, self.fact("gprs")), (STACK_SIZE, self.fact("stack")), (DX10_CLAMP, 1)] {
            registers.set(stage.resources(), field, value);
        }
        // The driver prints only whether a shader has scratch memory.
        registers.set(stage.scratch(), ITEM_DWORDS, if self.fact("needs_scratch_space") > 0 { 4096 } else { 0 });
        match stage {
            Stage::Vertex => self.set_outputs(&mut registers),
            Stage::Pixel => self.set_inputs(&mut registers),
            Stage::Compute => registers.set(SQ_LDS_ALLOC, LDS_DWORDS, self.fact("shared_size").div_ceil(4)),
        }
        registers
    }

    fn set_outputs(&self, registers: &mut Registers) {
        registers.set(SPI_VS_OUT_CONFIG, VS_EXPORT_COUNT, self.fact("highest_export_param"));
        for output in 0..self.fact("noutput") {
            let [parameter, semantic] =
                ["export_param", "spi_sid"].map(|name| self.fact(&format!("output[{output}].{name}")));
            if semantic != 0 {
                registers.set(SPI_VS_OUT_ID.at(parameter / 4), SEMANTIC.nth(parameter % 4), semantic);
            }
        }
        let controls = [
            (CLIP_DIST_ENA, self.fact("clip_dist_write")),
            (CULL_DIST_ENA, self.fact("cull_dist_write")),
            (USE_VTX_POINT_SIZE, self.fact("vs_out_point_size")),
            (USE_VTX_RENDER_TARGET_INDX, self.fact("vs_out_layer")),
            (VS_OUT_MISC_VEC_ENA, self.fact("vs_out_misc_write")),
            (VS_OUT_CCDIST0_VEC_ENA, (self.fact("cc_dist_mask") & 0x0f).min(1)),
            (VS_OUT_CCDIST1_VEC_ENA, (self.fact("cc_dist_mask") & 0xf0).min(1)),
        ];
        controls.into_iter().for_each(|(field, value)| registers.set(PA_CL_VS_OUT_CNTL, field, value));
    }

    fn set_inputs(&self, registers: &mut Registers) {
        // Mesa's numbers for varyings, ways to interpolate and outputs.
        const POSITION: u32 = 0;
        const POINT_COORDINATES: u32 = 25;
        const FLAT: u32 = 0;
        const LINEAR: u32 = 1;
        const CENTROID: u32 = 1;
        const SAMPLE: u32 = 2;
        const DEPTH: u32 = 0;
        let (is_late, mut count) = (registers.chip.is_evergreen_or_later(), 0);
        for input in 0..self.fact("ninput") {
            let fact = |name: &str| self.fact(&format!("input[{input}].{name}"));
            let (way, place) = (fact("interpolate"), fact("interpolate_location"));
            if fact("varying_slot") == POSITION {
                registers.set(SPI_PS_IN_CONTROL_0, POSITION_ENA, 1);
                registers.set(SPI_PS_IN_CONTROL_0, POSITION_ADDR, fact("gpr"));
            }
            if is_late && fact("spi_sid") == 0 {
                continue;
            }
            if is_late && way != FLAT {
                registers.set(
                    SPI_BARYC_CNTL,
                    BARYCENTRICS[3 * usize::from(way == LINEAR) + (place as usize + 1) % 3],
                    1,
                );
            }
            let flags = [
                (FLAT_SHADE, way == FLAT),
                (SEL_LINEAR, way == LINEAR),
                (SEL_CENTROID, place == CENTROID),
                (SEL_SAMPLE, place == SAMPLE),
                (PT_SPRITE_TEX, fact("varying_slot") == POINT_COORDINATES),
            ];
            registers.set(SPI_PS_INPUT_CNTL.at(count), SEMANTIC, fact("spi_sid"));
            flags
                .into_iter()
                .for_each(|(field, is_set)| registers.set(SPI_PS_INPUT_CNTL.at(count), field, is_set.into()));
            count += 1;
        }
        let writes_depth =
            (0..self.fact("noutput")).any(|output| self.fact(&format!("output[{output}].frag_result")) == DEPTH);
        registers.set(SPI_PS_IN_CONTROL_0, NUM_INTERP, count);
        registers.set(DB_SHADER_CONTROL, DEPTH_BEFORE_SHADER, self.fact("early_fragment_tests"));
        registers.set(DB_SHADER_CONTROL, KILL_ENABLE, self.fact("uses_kill"));
        registers.set(DB_SHADER_CONTROL, Z_EXPORT_ENABLE, writes_depth.into());
        registers.set(SQ_PGM_EXPORTS_PS, EXPORT_Z, writes_depth.into());
        registers.set(SQ_PGM_EXPORTS_PS, EXPORT_COLORS, self.fact("ps_export_highest") + 1);
    }
}

/// From a line such as `decl_var ubo INTERP_MODE_NONE none U binding_3 (~0, 1, 4)`.
fn resource(line: &str) -> Option<(Kind, u32, u32)> {
    let mode = line.strip_prefix("decl_var ")?.split(' ').next()?;
    let (binding, numbers) = line.split_once(NAME_PREFIX)?.1.split_once(" (")?;
    let (kind, column) = match mode {
        "ubo" => (Kind::UniformBuffer, 1),
        "ssbo" => (Kind::StorageBuffer, 1),
        "image" => (Kind::Image, 2),
        _ => (Kind::Texture, 2),
    };
    Some((kind, binding.parse().ok()?, numbers.split([',', ')']).nth(column)?.trim().parse().ok()?))
}

fn operand(theirs: &str) -> String {
    let core = theirs.trim_start_matches('-').trim_matches('|');
    let ours = match core.split_once('.') {
        _ if core.starts_with("[0x") => core[1..].to_lowercase(),
        Some((temporary @ ("T0" | "T1" | "T2" | "T3"), channel)) => {
            format!("R{}.{channel}", 124 + temporary.as_bytes()[1] - b'0')
        }
        Some(("LDS_OQ_A_POP", _)) => "OQAP".into(),
        _ => core.into(),
    };
    theirs.replace(core, &ours)
}

fn alu(line: &str) -> Option<Claim> {
    let (before, rest) = line.split_once(':')?;
    let (marks, rest) = rest.split_at_checked(4)?;
    let words = words(rest);
    let mnemonic = words[0].trim_end_matches("_sat");
    let (name, scale) = mnemonic.split_at(mnemonic.find(['*', '/']).unwrap_or(mnemonic.len()));
    let flags = [
        (marks.contains('M'), "UPDATE_EXEC_MASK"),
        (marks.contains('P'), "UPDATE_PRED"),
        (marks.contains('0'), "PRED_SEL_ZERO"),
        (marks.contains('1'), "PRED_SEL_ONE"),
        (words[0].ends_with("_sat"), "CLAMP"),
        (!scale.is_empty(), scale),
    ];
    let mut flags: Vec<_> = flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1.to_owned()).collect();
    let mut start = vec![format!("{}:", before.chars().last()?), name.replace("ALU_NOP", "NOP")];
    start.push(match words[1].split_once('.') {
        // Where it sends a result of three sources that no register needs.
        Some(("PV" | "PS", channel)) => format!("R123.{channel}"),
        Some(_) => operand(&words[1]),
        None => "?".into(),
    });
    for word in &words[2..] {
        // A literal is followed by its value as a float, and then by any closing bar.
        match word.trim_end_matches('|').strip_suffix(']') {
            _ if word.starts_with("BS:") => flags.push(word.clone()),
            Some(_) => start.last_mut()?.extend(word.ends_with('|').then_some('|')),
            None => start.push(operand(word)),
        }
    }
    Some(Claim { start, flags, is_complete: true, line: String::new() })
}

fn fetch(words: &[String]) -> Claim {
    let mut start = vec![words[0].replace("MEM_RD_SCRATCH", "READ_SCRATCH"), words[1].clone(), words[2].clone()];
    if start[0] == "READ_SCRATCH" {
        start[2].pop();
        return Claim { start, ..Claim::default() };
    }
    if start[0] == "GET_BUFFER_RESINFO" {
        // It reads no register, and Mesa prints a select that the field cannot hold.
        start[2] = "?".into();
    }
    let mut flags = Vec::new();
    for word in &words[3..] {
        match word.split_once(':') {
            Some((name @ ("RID" | "SID"), number)) => start.push(format!("{name}{number}")),
            Some(("CT" | "OX" | "OY" | "OZ", _)) => flags.push(word.clone()),
            Some(("FMT(DTA", number)) if number != "0" => flags.push(format!("FORMAT:{number}")),
            None if let Some(offset) = word.strip_prefix('+') => {
                flags.push(format!("OFFSET:{}", offset.trim_end_matches('b')))
            }
            None if let Some((_, index)) = word.split_once("CF_INDEX_") => {
                start.last_mut().into_iter().for_each(|last| *last += &format!("+IDX{index}"))
            }
            _ => {}
        }
    }
    Claim { start, flags, ..Claim::default() }
}

fn control(words: &[String]) -> Result<Claim> {
    const SPELLINGS: [(&str, &str); 4] =
        [("RET", "RETURN"), ("CF_END", "END"), ("ALU_EXT", "ALU_EXTENDED"), ("MEM_RAT_NOCACHE", "MEM_RAT_CACHELESS")];
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let name = SPELLINGS.iter().find(|row| row.0 == words[0]).map_or(words[0], |row| row.1);
    // Its addresses count dwords, and it gives a burst as a range.
    let slot = |word: &str| word[1..].parse::<u32>().map(|dwords| dwords / 2);
    let first = |range: &str| match (range.split_once('-'), range.split_once('.')) {
        (Some((first, _)), Some((_, channels))) => format!("{first}.{channels}"),
        (Some((first, _)), None) => first.to_owned(),
        _ => range.to_owned(),
    };
    let operands = match words[1..] {
        [kind @ ("PIXEL" | "POS" | "PARAM"), base, data, ..] => format!("{kind}{} {}", first(base), first(data)),
        [_, rat, op, _, data, ..] if rat.starts_with("RAT") => {
            format!("{} {} {data}", op.replace("CMP_XCHG", "CMPXCHG"), rat.replace('[', "+").replace(']', ""))
        }
        [_, base, data, ..] if name.starts_with("MEM") => format!("{} {}", first(base), first(data)),
        [count, address, ..] if address.starts_with('@') => format!("@{} {count}", slot(address)?),
        [address, ..] if address != "@0" => format!("@{}", slot(address)?),
        _ => String::new(),
    };
    let flags = words.iter().filter_map(|&word| match word {
        "EOP" => Some("END_OF_PROGRAM"),
        "VPM" => Some("VALID_PIXELS"),
        _ => Some(word).filter(|word| {
            word.starts_with("POP:")
                || word.starts_with(['K']) && word[2..].starts_with(['0', '1']) && word.ends_with(']')
        }),
    });
    Ok(Claim {
        start: self::words(&format!("{name} {operands}")),
        flags: flags.map(String::from).collect(),
        ..Claim::default()
    })
}
