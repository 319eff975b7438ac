//! Small programs for the VLIW chips: what they compute, and the faults that stop them.

use wavesmith_emu::format::{Format, Numeric};
use wavesmith_emu::graphics::{Draw, Topology};
use wavesmith_emu::r600::{Bindings, Bound, Buffer, Pipeline, Resource, Shader, Target};
use wavesmith_emu::texture::{Dimension, Image, Place};
use wavesmith_emu::{Machine, Memory, Options};
use wavesmith_r600_isa::ControlOp::*;
use wavesmith_r600_isa::register::*;
use wavesmith_r600_isa::{
    Alu, AluOp, Bundle, Chip, Control, ControlOp, Fetch, FetchOp, Operand, Program, RatOp, Source, Transfer,
};

const LANES: u32 = 100;
const ID: Source = Source::gpr(0, 0);
const SUM: Source = Source::gpr(1, 0);
const ONE: Source = Source::new(Operand::OneInteger, 0);
const ZERO: Source = Source::new(Operand::Zero, 0);
const LITERAL: Source = Source::new(Operand::Literal, 0);

/// An instruction in slot x, with a literal.
fn alone(alu: Alu, literal: u32) -> Bundle {
    Bundle { slots: [Some(alu), None, None, None, None], literals: [literal, 0, 0, 0], literal_count: 1 }
}

fn op(op: AluOp, gpr: u8, sources: &[Source], literal: u32) -> Bundle {
    alone(Alu::new(op, gpr, 0, sources), literal)
}

fn condition(op: AluOp, sources: &[Source]) -> Bundle {
    alone(Alu { writes: false, sets_active: true, ..Alu::new(op, 0, 0, sources) }, 0)
}

fn transfer(op: ControlOp, change: impl FnOnce(&mut Transfer)) -> Control {
    let mut control = Control::new(op);
    change(&mut control.transfer);
    control
}

fn load(
    chip: &'static Chip,
    stage: Stage,
    mut program: Program,
    fields: &[(Register, Field, u32)],
) -> Result<Shader, String> {
    let mut registers = Registers::new(chip);
    fields.iter().for_each(|&(register, field, value)| registers.set(register, field, value));
    program.finish(chip);
    Shader::load(stage, &program.encode(chip).unwrap(), registers).map_err(|fault| fault.to_string())
}

/// Runs one workgroup, and gives each lane's R1.x.
fn run(mut program: Program, gprs: u32, stack: u32) -> Result<Vec<u32>, String> {
    let store = |at: &mut Transfer| (at.kind, at.gpr, at.mask, at.rat_op) = (Transfer::INDEXED, 1, 1, RatOp::STORE_RAW);
    program.control.push(transfer(MEM_RAT_CACHELESS, store));
    let fields = [
        (SQ_PGM_RESOURCES_LS, NUM_GPRS, gprs),
        (SQ_PGM_RESOURCES_LS, STACK_SIZE, stack),
        (SQ_LDS_ALLOC, LDS_DWORDS, LANES),
    ];
    let (shader, mut memory) = (load(Chip::CYPRESS, Stage::Compute, program, &fields)?, Memory::new());
    let image = Image::new(Format::new([32, 0, 0, 0], Numeric::Uint), Dimension::Buffer, [LANES, 1, 1])
        .allocate(&mut memory, &[]);
    let bindings = Bindings { targets: [(0, Target { image, returns: None })].into(), ..Bindings::default() };
    let machine = Machine { memory: &memory, options: &Options::default() };
    Bound { shader: &shader, bindings: &bindings }
        .dispatch(machine, [1; 3], [LANES, 1, 1])
        .map_err(|error| error.to_string())?;
    Ok((0..LANES).map(|lane| image.load(&memory, Place::at(lane, 0)).unwrap()[0]).collect())
}

/// `for (i = 0; i < id;) if (++i & 1) continue; else sum += i;`
fn sum_of_evens() -> Program {
    let (mut program, count) = (Program::default(), Source::gpr(2, 0));
    program.push_alu_clause(Control::new(ALU), [1, 2].map(|gpr| op(AluOp::MOV, gpr, &[ZERO], 0)));
    program.control.push(Control::branch(LOOP_START_DX10, 12, 0));
    program.push_alu_clause(Control::new(ALU_PUSH_BEFORE), [condition(AluOp::PRED_SETGE_UINT, &[count, ID])]);
    program
        .control
        .extend([(JUMP, 6, 1), (LOOP_BREAK, 11, 0), (POP, 6, 1)].map(|(op, to, pops)| Control::branch(op, to, pops)));
    let previous = Source::new(Operand::PreviousVector, 0);
    let step = [op(AluOp::ADD_INT, 2, &[count, ONE], 0), op(AluOp::AND_INT, 124, &[previous, ONE], 0)];
    let is_odd = condition(AluOp::PRED_SETNE_INT, &[Source::gpr(124, 0), ZERO]);
    program.push_alu_clause(Control::new(ALU_PUSH_BEFORE), step.into_iter().chain([is_odd]));
    program.control.extend(
        [(JUMP, 9, 0), (LOOP_CONTINUE, 11, 0), (ELSE, 11, 1)].map(|(op, to, pops)| Control::branch(op, to, pops)),
    );
    program.push_alu_clause(Control::new(ALU_POP_AFTER), [op(AluOp::ADD_INT, 1, &[SUM, count], 0)]);
    program.control.push(Control::branch(LOOP_END, 2, 0));
    program
}

#[test]
fn lanes_break_and_continue_on_their_own() {
    assert_eq!(run(sum_of_evens(), 3, 2), Ok((0..LANES).map(|id| (0..=id).step_by(2).sum()).collect()));
}

#[test]
fn too_small_a_stack_or_too_few_registers_name_the_instruction() {
    let overflow = run(sum_of_evens(), 3, 1).unwrap_err();
    assert!(
        overflow
            .starts_with("the stack overflows: it needs 2 entries, and STACK_SIZE is 1, at 0x0010: ALU_PUSH_BEFORE"),
        "{overflow}"
    );
    let beyond = run(sum_of_evens(), 2, 2).unwrap_err();
    assert!(
        beyond.starts_with("R2 is beyond the 2 GPRs declared") && beyond.contains("PRED_SETGE_UINT __.x, R2.x, R0.x"),
        "{beyond}"
    );
}

#[test]
fn an_illegal_bundle_is_named() {
    let (mut program, mut bundle) = (Program::default(), op(AluOp::MOV, 1, &[ID], 0));
    bundle.slots[1] = Some(Alu::new(AluOp::MOV, 1, 1, &[SUM]));
    program.push_alu_clause(Control::new(ALU), [bundle]);
    let expected =
        "the bank swizzles read two registers through one port, at 0x0010: x: MOV R1.x, R0.x; y: MOV R1.y, R1.x";
    assert_eq!(run(program, 2, 0), Err(format!("{expected} (as loaded on cypress)")));
}

#[test]
fn a_barrier_lets_waves_share_lds() {
    let reversed = |middle: AluOp, last_address: u32| {
        let (mut program, quiet) = (Program::default(), |alu| alone(Alu { writes: false, ..alu }, 0));
        let bundles = [
            op(AluOp::LSHL_INT, 1, &[ID, LITERAL], 2),
            op(AluOp::LDS_WRITE, 0, &[SUM, ID], 0),
            quiet(Alu::new(middle, 0, 0, &[])),
            op(AluOp::SUB_INT, 1, &[LITERAL, SUM], last_address),
            op(AluOp::LDS_READ_RET, 0, &[SUM], 0),
            op(AluOp::MOV, 1, &[Source::new(Operand::QueuePop, 0)], 0),
        ];
        program.push_alu_clause(Control::new(ALU), bundles);
        run(program, 2, 0)
    };
    let expected = Ok((0..LANES).rev().collect());
    assert_eq!(reversed(AluOp::GROUP_BARRIER, 396), expected);
    assert_ne!(reversed(AluOp::NOP, 396), expected);
    assert!(reversed(AluOp::GROUP_BARRIER, 400).unwrap_err().contains("outside the 400 bytes of LDS"));
}

/// Draws a triangle over two pixels of RV770, each of which shows its place in clip space.
fn draw(last_export: ControlOp) -> Result<[[f32; 4]; 2], String> {
    let (chip, mut memory) = (Chip::RV770, Memory::new());
    let (mut fetch_shader, mut fetch) = (Program::default(), Fetch::new(FetchOp::VFETCH, 1, 0, 160));
    fetch.vertex.data_format = 0x23;
    fetch_shader.push_fetch_clause(Control::new(VTX), [fetch]);
    fetch_shader.control.push(Control::new(RETURN));
    let export = |op, kind, base, gpr| transfer(op, |at| (at.kind, at.base, at.gpr) = (kind, base, gpr));
    let program = |control: &[Control]| Program { control: control.to_vec(), ..Program::default() };
    let vertex = [
        Control::new(CALL_FS),
        export(EXPORT_DONE, Transfer::POSITION, 60, 1),
        export(EXPORT_DONE, Transfer::PARAMETER, 0, 1),
    ];
    let vertex_fields = [(SQ_PGM_RESOURCES_VS, NUM_GPRS, 2), (SQ_PGM_RESOURCES_VS, STACK_SIZE, 1)];
    let pixel_fields = [
        (SQ_PGM_RESOURCES_PS, NUM_GPRS, 1),
        (SPI_PS_IN_CONTROL_0, NUM_INTERP, 1),
        (SQ_PGM_EXPORTS_PS, EXPORT_COLORS, 1),
    ];
    let shaders = [
        load(chip, Stage::Vertex, fetch_shader, &[])?,
        load(chip, Stage::Vertex, program(&vertex), &vertex_fields)?,
        load(chip, Stage::Pixel, program(&[export(last_export, Transfer::PIXEL, 0, 0)]), &pixel_fields)?,
    ];
    let corners = [-1f32, -1.0, 0.0, 1.0, 3.0, -1.0, 0.0, 1.0, -1.0, 3.0, 0.0, 1.0].map(f32::to_le_bytes);
    let buffer = Resource::Buffer(Buffer::new(memory.allocate(corners.as_flattened()), 48, 16));
    let bindings = Bindings { resources: [(160, buffer)].into(), ..Bindings::default() };
    let target = Image::new(Format::RGBA32_FLOAT, Dimension::D2, [2, 1, 1]).allocate(&mut memory, &[]);
    let draw = Draw { colors: vec![Some(target.into())], ..Draw::new([2, 1], Topology::Triangles, 0..3) };
    let [fetch, vertex, pixel] = shaders.each_ref().map(|shader| Bound { shader, bindings: &bindings });
    let machine = Machine { memory: &memory, options: &Options::default() };
    Pipeline { fetch: Some(fetch), vertex, pixel }.draw(machine, &draw).map_err(|error| error.to_string())?;
    Ok([0, 1].map(|x| target.load(&memory, Place::at(x, 0)).unwrap().map(f32::from_bits)))
}

#[test]
fn a_draw_calls_its_fetch_shader_and_needs_a_final_export() {
    assert_eq!(draw(EXPORT_DONE), Ok([[-0.5, 0.0, 0.0, 1.0], [0.5, 0.0, 0.0, 1.0]]));
    assert!(draw(EXPORT).unwrap_err().starts_with("the wave ends without a final export"));
}
