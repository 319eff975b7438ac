//! Small programs with the values or faults that the manuals call for, in the `.s` files beside this one.
//!
//! `.test CHIP WAVE [pixel] [flush] [shared]: NAME` starts a program. Each instruction is followed by `//` and its words,
//! as `llvm-mc` encodes them, and then by any of these, with `;` before each:
//! - `v1=7`, `v1[3]=0x10`, `s2=-1`, `v1=0.5` or `scc=1`: a value once it has run, in lane 0 unless one is named;
//! - `needed: TEXT`: without this instruction, the program has a fault that says so;
//! - `fault: TEXT`: the program ends here with such a fault.
//!
//! A program has 16 VGPRs, 512 bytes of LDS and 16 bytes of scratch per lane. `v0` is the lane, `s[0:1]` points to
//! the bytes 0 to 255, `s[4:7]` describes the first 20 of them, and `s[8:9]` is the wave's scratch address.
//! A pixel wave covers the first lane of each quad.

mod coverage;
mod division;
mod draws;
mod workgroups;

use wavesmith_amdgpu_isa::{self as isa, Chip, Inst, Op};
use wavesmith_emu::{Fault, Lds, Machine, Memory, Options, Program, Setup, Stage, Wave};

struct Line<'a> {
    text: &'a str,
    words: Vec<u32>,
    notes: Vec<&'a str>,
}

impl<'a> Line<'a> {
    fn parse(line: &'a str) -> Self {
        let (text, rest) = line.split_once("//").expect("an instruction has its words");
        let mut parts = rest.split(';').map(str::trim);
        let words = parts.next().unwrap().split(' ').map(|word| u32::from_str_radix(word, 16).unwrap()).collect();
        Self { text: text.trim(), words, notes: parts.collect() }
    }
}

fn setup(chip: &Chip, wave_size: u32) -> Setup {
    const KEEPS_DENORMALS: u32 = 0xf << 16;
    const CLAMPS_NAN: u32 = 1 << 21;
    const ALL_SGPRS: u32 = 12 << 6;
    let rsrc1 = ALL_SGPRS | KEEPS_DENORMALS | CLAMPS_NAN | if wave_size == 32 { 1 } else { 3 };
    let scratch_bytes_per_wave = 16 * wave_size;
    Setup {
        generation: chip.generation,
        stage: Stage::Compute,
        wave_size,
        rsrc1,
        shared_vgpr_blocks: 0,
        scratch_bytes_per_wave,
    }
}

fn program(setup: Setup, mut words: Vec<u32>) -> Program {
    isa::encode(setup.generation.chip(), &Inst::control(Op::s_endpgm, 0), &mut words).unwrap();
    Program::new(setup, &words.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>(), 0x1000)
}

fn run(setup: Setup, words: Vec<u32>) -> Result<Wave, Fault> {
    let mut memory = Memory::new();
    let address = memory.allocate(&(0..=255).collect::<Vec<u8>>());
    let mut wave = Wave::new(setup, "the wave".into());
    let scratch = Memory::SCRATCH_ADDRESS + u64::from(wave.scratch_offset());
    let [low, high] = [address as u32, (address >> 32) as u32];
    wave.sgprs[..10].copy_from_slice(&[
        low,
        high,
        0,
        0,
        low,
        high,
        20,
        0x3101_6fac,
        scratch as u32,
        (scratch >> 32) as u32,
    ]);
    wave.sgprs[wavesmith_emu::M0] = 0;
    wave.vgprs[0] = std::array::from_fn(|lane| lane as u32);
    if setup.stage == Stage::Pixel {
        wave.set_exec(0x1111_1111_1111_1111);
    }
    let options = Options { step_limit: 1000, ..Options::default() };
    let machine = Machine { memory: &memory, options: &options };
    machine.run(&program(setup, words), std::slice::from_mut(&mut wave), &mut Lds::new(512)).map(|()| wave)
}

fn words<'a>(lines: impl IntoIterator<Item = &'a Line<'a>>) -> Vec<u32> {
    lines.into_iter().flat_map(|line| line.words.clone()).collect()
}

fn value(text: &str) -> u32 {
    match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).unwrap(),
        None if text.contains('.') => text.parse::<f32>().unwrap().to_bits(),
        None => text.parse::<i32>().unwrap() as u32,
    }
}

fn register(wave: &Wave, name: &str) -> u32 {
    let (name, lane) = name.trim_end_matches(']').split_once('[').unwrap_or((name, "0"));
    match name.split_at(1) {
        ("s", "cc") => wave.scc.into(),
        ("e", "xec") => wave.exec() as u32,
        ("s", number) => wave.sgprs[value(number) as usize],
        (_, number) => wave.vgprs[value(number) as usize][value(lane) as usize],
    }
}

/// What is wrong with a note on the line at `index`, if anything.
fn complaint(setup: Setup, lines: &[Line], index: usize, note: &str) -> Option<String> {
    let unless = |is_right: &dyn Fn(&Fault) -> bool, result: Result<Wave, Fault>| match result {
        Err(fault) => (!is_right(&fault)).then(|| fault.to_string()),
        Ok(_) => Some("no fault".into()),
    };
    match note.split_once(": ") {
        Some(("needed", text)) => {
            let rest = words(lines[..index].iter().chain(&lines[index + 1..]));
            unless(&|fault| fault.to_string().contains(text), run(setup, rest))
        }
        Some((_, text)) => {
            let offset = 4 * words(&lines[..index]).len() as u32;
            unless(&|fault| fault.to_string().contains(text) && fault.offset == offset, run(setup, words(lines)))
        }
        None => {
            let wave = match run(setup, words(&lines[..=index])) {
                Ok(wave) => wave,
                Err(fault) => return Some(fault.to_string()),
            };
            let mut values = note.split(' ').map(|pair| pair.split_once('=').unwrap());
            let (name, _) = values.find(|&(name, expected)| register(&wave, name) != value(expected))?;
            Some(format!("{name} is {:#x}", register(&wave, name)))
        }
    }
}

fn check(file: &str) {
    let mut complaints = Vec::new();
    for test in file.split(".test ").skip(1) {
        let (header, body) = test.split_once('\n').unwrap();
        let settings: Vec<&str> = header.split(':').next().unwrap().split(' ').collect();
        let chip = Chip::find(settings[0]).unwrap();
        let mut setup = setup(chip, value(settings[1]));
        if settings.contains(&"pixel") {
            setup.stage = Stage::Pixel;
        }
        setup.shared_vgpr_blocks = settings.contains(&"shared").into();
        if settings.contains(&"flush") {
            setup.rsrc1 &= !(0xf << 16);
        }
        let is_instruction = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with(';');
        let lines: Vec<Line> = body.lines().filter(is_instruction).map(Line::parse).collect();
        for (index, line) in lines.iter().enumerate() {
            let (inst, _) = isa::decode(chip, isa::Wave::from_lanes(setup.wave_size).unwrap(), &line.words).unwrap();
            assert_eq!(inst.display(chip).to_string(), line.text, "the words are another instruction's");
            let found = line.notes.iter().filter_map(|note| complaint(setup, &lines, index, note));
            complaints.extend(found.map(|found| format!("{header}: {}: {found}", line.text)));
        }
        if !body.contains("fault: ") {
            complaints.extend(run(setup, words(&lines)).err().map(|fault| format!("{header}: {fault}")));
        }
    }
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn arithmetic() {
    check(include_str!("arithmetic.s"));
}

#[test]
fn lanes() {
    check(include_str!("lanes.s"));
}

#[test]
fn matrices() {
    check(include_str!("matrices.s"));
}

#[test]
fn memory() {
    check(include_str!("memory.s"));
}

#[test]
fn waits() {
    check(include_str!("waits.s"));
}

#[test]
fn hazards() {
    check(include_str!("hazards.s"));
}

#[test]
fn pixels() {
    check(include_str!("pixels.s"));
}

#[test]
fn generations() {
    check(include_str!("generations.s"));
}
