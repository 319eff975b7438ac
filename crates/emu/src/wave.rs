//! The registers of one wave.

use crate::check::Quads;
use crate::execute::Pass;
use crate::junk::{junk, junk_bytes};
use crate::{Cause, Generation, Lds, Memory, Mode, Setup, Stage};

/// One VGPR. A wave32 uses the lower half.
pub type Lanes = [u32; 64];

/// Scalar registers are numbered by their operand codes.
pub const VCC: usize = 106;
pub const M0: usize = 124;
pub const NULL: usize = 125;
pub const EXEC: usize = 126;

/// What an export instruction sent.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Export {
    pub target: u8,
    /// The instruction's four-bit field.
    pub enable: u8,
    pub compressed: bool,
    pub done: bool,
    pub valid_mask: bool,
    /// From M0: which wave's worth of a mesh shader's vertices or primitives this is.
    pub row: Option<u32>,
    pub exec: u64,
    /// The four source registers; zero where an operand is off.
    pub data: [Lanes; 4],
}

/// What a hull or a geometry wave told its stage.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Message {
    /// The instruction's immediate.
    pub kind: u16,
    pub m0: u32,
    pub exec: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Status {
    Running,
    AtBarrier,
    Ended,
}

pub struct Wave {
    pub setup: Setup,
    /// Names the wave in faults and traces.
    pub name: String,
    pub sgprs: [u32; 128],
    /// As many as the program declares. An instruction that names another faults before it runs.
    pub vgprs: Vec<Lanes>,
    pub scc: bool,
    pub mode: Mode,
    /// In the order in which they ran.
    pub exports: Vec<Export>,
    /// Instructions run so far.
    pub executed: u64,
    /// Whether ending with no pixel export is a fault. A launch clears it when the registers ask for no output.
    pub must_export_pixels: bool,
    /// Whether an export may name its row.
    pub exports_rows: bool,
    /// M0 at the message that asks for room for a primitive shader's vertices and primitives.
    pub output_request: Option<u32>,
    /// The lane that [`Options::trace`](crate::Options::trace) follows.
    pub traced_lane: Option<usize>,
    pub(crate) messages: Vec<Message>,
    /// Its place in the workgroup.
    pub(crate) index: usize,
    /// The address of the next instruction.
    pub(crate) pc: u64,
    pub(crate) status: Status,
    pub(crate) flat_scratch: u64,
    pub(crate) scratch: Vec<u8>,
    /// Between `s_set_gpr_idx_on` and `s_set_gpr_idx_off`: M0 says which VALU operands it is added to.
    pub(crate) indexes_vgprs: bool,
    pub(crate) quads: Option<Box<Quads>>,
    /// By VGPR, the lanes that hold a flushed 32-bit float, which spares the vector ALU a search for denormals.
    pub(crate) flushed_lanes: [u64; 256],
    /// The vector ALU's working space, which it takes out while it runs.
    pub(crate) passes: Option<Box<[Pass; 2]>>,
}

impl Wave {
    /// A wave with every lane on and junk in all other registers.
    pub fn new(setup: Setup, name: String) -> Self {
        let register = |index: usize| std::array::from_fn(|lane| junk(index * 64 + lane));
        let mut wave = Self {
            setup,
            name,
            sgprs: std::array::from_fn(junk),
            vgprs: (0..setup.vgpr_count() as usize).map(register).collect(),
            scc: true,
            mode: setup.initial_mode(),
            exports: Vec::new(),
            executed: 0,
            must_export_pixels: setup.stage == Stage::Pixel,
            exports_rows: false,
            output_request: None,
            traced_lane: None,
            messages: Vec::new(),
            index: 0,
            pc: 0,
            status: Status::Running,
            flat_scratch: Memory::SCRATCH_ADDRESS,
            scratch: junk_bytes(setup.scratch_bytes_per_wave as usize),
            indexes_vgprs: false,
            quads: None,
            flushed_lanes: [0; 256],
            passes: Some(Box::default()),
        };
        // Before gfx11 the code has to do this itself.
        if setup.generation >= Generation::Gfx11 {
            wave.flat_scratch += u64::from(wave.scratch_offset());
        }
        wave.sgprs[NULL] = 0;
        wave.set_exec(u64::MAX);
        wave
    }

    /// The lane mask that starts at a scalar register: a pair in a wave64.
    #[inline]
    pub fn mask(&self, register: usize) -> u64 {
        let high = if self.setup.wave_size == 64 && register != NULL { self.sgprs[(register + 1) % 128] } else { 0 };
        u64::from(self.sgprs[register]) | u64::from(high) << 32
    }

    #[inline]
    pub fn set_mask(&mut self, register: usize, mask: u64) {
        if register != NULL {
            self.sgprs[register] = mask as u32;
            if self.setup.wave_size == 64 {
                self.sgprs[(register + 1) % 128] = (mask >> 32) as u32;
            }
        }
    }

    #[inline]
    pub fn exec(&self) -> u64 {
        self.mask(EXEC)
    }

    /// A pixel wave starts with its covered pixels on, and its helper lanes off.
    pub fn set_exec(&mut self, mask: u64) {
        self.set_mask(EXEC, mask);
    }

    /// The numbers of the lanes that are on.
    #[inline]
    pub fn active_lanes(&self) -> impl Iterator<Item = usize> + use<> {
        set_bits(self.exec())
    }

    /// `N` scalar registers, such as a descriptor.
    pub fn sgpr_range<const N: usize>(&self, first: usize) -> [u32; N] {
        std::array::from_fn(|index| self.sgprs[(first + index) % 128])
    }

    /// What hardware puts in the scratch offset SGPR: this wave's distance from [`Memory::SCRATCH_ADDRESS`].
    /// Each wave sees its own storage there. It is not zero, so code that forgets to add it faults.
    pub fn scratch_offset(&self) -> u32 {
        self.setup.scratch_bytes_per_wave.next_multiple_of(1024)
    }

    /// Where flat and scratch instructions find the wave's scratch memory.
    pub(crate) fn scratch_base(&self) -> u64 {
        match self.setup.generation {
            Generation::Gfx7 => Memory::SCRATCH_ADDRESS + 256 * u64::from(self.sgprs[105]),
            Generation::Gfx8 => Memory::SCRATCH_ADDRESS + 256 * u64::from(self.sgprs[103]),
            Generation::Gfx9 | Generation::Gfx906 => self.mask(102),
            _ => self.flat_scratch,
        }
    }

    /// Faults if a derivative of this VGPR would give a live pixel a value from a lane that was off when it was
    /// computed.
    pub fn check_derivative_source(&self, vgpr: usize) -> Result<(), Cause> {
        self.quads.as_ref().map_or(Ok(()), |quads| quads.check(vgpr, self.exec()))
    }
}

pub(crate) fn scalar_name(register: usize) -> String {
    match register {
        VCC => "vcc_lo".into(),
        107 => "vcc_hi".into(),
        M0 => "m0".into(),
        EXEC => "exec_lo".into(),
        127 => "exec_hi".into(),
        _ => format!("s{register}"),
    }
}

/// Every lane of each quad that has one in the mask.
#[inline]
pub(crate) fn whole_quads(mask: u64) -> u64 {
    let pairs = mask | mask >> 1;
    ((pairs | pairs >> 2) & 0x1111_1111_1111_1111) * 15
}

/// The positions of the ones in a mask, lowest first.
#[inline]
pub fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        bit
    })
}

/// All that an instruction can reach.
pub struct Context<'a> {
    pub wave: &'a mut Wave,
    pub lds: &'a mut Lds,
    pub memory: &'a Memory,
}
