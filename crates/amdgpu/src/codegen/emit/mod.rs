//! Turns the allocated program into hardware instructions in their shortest forms.

mod copies;
mod dual;
mod layout;

use super::allocate::{Allocation, Move};
use super::mir::{self, Bank, Kind, Program, SPARE_SGPRS, Slot, SlotKind, Traits};
use super::spill::Spills;
use super::{Settings, Usage, mask_op};
use crate::finish::Assembly;
use copies::Transfer;
use layout::Node;
use wavesmith_amdgpu_isa::{Family, Fields, Inst, MemoryFlags, Op, Operand, Origin};

#[derive(Default)]
pub struct Emitter {
    insts: Vec<Inst>,
    /// One for each block, then those that hold the moves of a branch's edge.
    nodes: Vec<Node>,
    transfers: Vec<Transfer>,
    layout: layout::Layout,
}

struct Writer<'a> {
    program: &'a Program,
    settings: &'a Settings,
    insts: &'a mut Vec<Inst>,
    transfers: &'a mut Vec<Transfer>,
    vgprs: FirstVgprs,
    uses_spare_sgprs: bool,
    /// The index of the program's instruction that is being written.
    origin: Origin,
}

/// The first VGPR that is reserved, that holds spilled scalars, and that is shared.
#[derive(Clone, Copy)]
struct FirstVgprs {
    reserved: u8,
    lanes: u8,
    shared: u8,
}

impl FirstVgprs {
    #[inline]
    fn operand(self, slot: &Slot) -> Operand {
        match (slot.kind, slot.payload() as u8) {
            (SlotKind::Reserved, index @ Program::SHARED_VGPRS..) => {
                Operand::vgpr(self.shared + (index - Program::SHARED_VGPRS), 1)
            }
            (SlotKind::Reserved, index) => Operand::vgpr(self.reserved + index, 1),
            _ => Operand::new(slot.code, slot.dwords),
        }
    }
}

impl Emitter {
    /// Appends to `assembly`, which may hold a prologue. The usage that it gives lacks the scratch size.
    pub fn run(
        &mut self,
        program: &Program,
        allocation: &Allocation,
        spills: &Spills,
        settings: &Settings,
        assembly: &mut Assembly,
    ) -> Usage {
        let [sgprs, allocated] = allocation.used;
        let mut vgprs = allocated + program.reserved_vgprs + spills.lane_registers(settings.wave);
        if program.uses_shared_vgprs {
            vgprs = vgprs.next_multiple_of(settings.chip.vgpr_granule(settings.wave));
        }
        self.insts.clear();
        self.nodes.clear();
        let mut writer = Writer {
            program,
            settings,
            insts: &mut self.insts,
            transfers: &mut self.transfers,
            vgprs: FirstVgprs {
                reserved: allocated as u8,
                lanes: (allocated + program.reserved_vgprs) as u8,
                shared: vgprs as u8,
            },
            uses_spare_sgprs: false,
            origin: Origin::UNKNOWN,
        };
        let mut before = allocation.before.iter().peekable();
        for (block, edges) in program.blocks.iter().zip(&allocation.edges) {
            let [next, target] = block.successors[Bank::Scalar as usize].map(|next| next.map(|next| next as usize));
            let start = writer.insts.len();
            let mut node = Node {
                insts: start..start,
                branch: block.branch.zip(target),
                next,
                drops_saved_exec: false,
                drops_condition: false,
            };
            for index in block.insts.clone() {
                writer.origin = Origin(index as u32);
                if let Some((_, moves)) = before.next_if(|&&(at, _)| at == index) {
                    writer.moves(&allocation.moves[moves.clone()]);
                }
                let inst = &program.insts[index];
                let first_use = program.slots[inst.uses()].first();
                let is_vcc_test = inst.traits.contains(Traits::TESTS_CLEAN_MASK)
                    && first_use.is_some_and(|slot| slot.code == Operand::VCC.code());
                match &mut node.branch {
                    Some((op @ Op::s_cbranch_scc0, _)) if is_vcc_test && index + 1 == block.insts.end => {
                        *op = Op::s_cbranch_vccz
                    }
                    _ => writer.instruction(inst),
                }
                node.drops_condition = program.slots[inst.uses()].iter().any(|slot| slot.dies);
                node.drops_saved_exec |= index == block.insts.start && first_use.is_some_and(|slot| slot.dies);
            }
            // A block that branches goes on to one that has no other way in, so these moves are never on such an edge.
            edges.iter().rev().for_each(|[moves, _]| writer.moves(&allocation.moves[moves.clone()]));
            node.insts.end = writer.insts.len();
            self.nodes.push(node);
        }
        for (index, [[_, moves], _]) in allocation.edges.iter().enumerate().filter(|(_, edges)| !edges[0][1].is_empty())
        {
            let (start, detour) = (writer.insts.len(), self.nodes.len());
            writer.origin = Origin(program.blocks[index].insts.end.saturating_sub(1) as u32);
            writer.moves(&allocation.moves[moves.clone()]);
            let next = self.nodes[index].branch.as_mut().map(|(_, target)| std::mem::replace(target, detour));
            self.nodes.push(Node {
                insts: start..writer.insts.len(),
                branch: None,
                next,
                drops_saved_exec: false,
                drops_condition: false,
            });
        }
        let sgprs = if writer.uses_spare_sgprs { u32::from(SPARE_SGPRS.code()) + 2 } else { sgprs };
        self.layout.run(&mut self.nodes, &mut self.insts, settings, assembly);
        let [sgpr_spills, vgpr_spills] = spills.counts;
        Usage {
            vgprs,
            sgprs,
            shared_vgprs: if program.uses_shared_vgprs { 2 } else { 0 },
            vgpr_spills,
            sgpr_spills,
            scratch_bytes: 0,
        }
    }
}

impl Writer<'_> {
    #[inline]
    fn push(&mut self, mut inst: Inst) {
        inst.shorten(self.settings.chip);
        inst.origin = self.origin;
        self.insts.push(inst);
    }

    fn moves(&mut self, moves: &[Move]) {
        if !moves.is_empty() {
            let register = |code| Operand::new(code, 1);
            self.transfers.extend(moves.iter().map(|step| Transfer {
                to: register(step.to),
                from: register(step.from),
                bits: 0,
            }));
            self.transfer();
        }
    }

    fn transfer(&mut self) {
        let mut transfers = std::mem::take(self.transfers);
        copies::sequence(&mut transfers, |inst| {
            self.uses_spare_sgprs |= inst.dst[0].code() == SPARE_SGPRS.code();
            self.push(inst);
        });
        *self.transfers = transfers;
    }

    #[inline]
    fn instruction(&mut self, inst: &mir::Inst) {
        let (defs, uses) = (&self.program.slots[inst.defs()], &self.program.slots[inst.uses()]);
        match inst.kind {
            Kind::Machine(op) => self.machine(op, inst, defs, uses),
            Kind::Launch => {}
            Kind::Copy => {
                let pairs = defs.iter().zip(uses).filter(|(to, from)| from.kind != SlotKind::Undefined && !to.dies);
                self.transfers.extend(pairs.map(|(to, from)| Transfer {
                    to: Operand::new(to.code, 1),
                    from: Operand::new(from.code, 1),
                    bits: from.payload(),
                }));
                self.transfer();
            }
            Kind::Spill | Kind::Reload => {
                let (Fields::Label(slot), Some(register)) = (inst.fields, defs.first().or(uses.first())) else {
                    return;
                };
                self.spill(inst.kind == Kind::Spill, Operand::new(register.code, 1), slot);
            }
        }
    }

    #[inline]
    fn machine(&mut self, op: Op, inst: &mir::Inst, defs: &[Slot], uses: &[Slot]) {
        let mut operands = uses.iter().filter(|slot| slot.dwords > 0 || slot.kind != SlotKind::Temp);
        let wraps = inst.traits.intersects(Traits::WITHOUT_HELPERS | Traits::STARTS_WHOLE_WAVE);
        let [saved, exec] =
            [SPARE_SGPRS, Operand::EXEC].map(|register| register.sized(self.settings.wave.mask_dwords()));
        if wraps {
            let live = inst.traits.contains(Traits::WITHOUT_HELPERS).then(|| operands.next()).flatten();
            let (op, mask) = match live {
                Some(live) => (Op::s_and_saveexec_b32, self.vgprs.operand(live)),
                None => (Op::s_or_saveexec_b32, Operand::int(-1).expect("an inline constant")),
            };
            self.uses_spare_sgprs = true;
            self.push(Inst::new(mask_op(op, self.settings.wave), &[saved], &[mask]));
        }
        // It is filled in where it stays, since copying what has just been written stalls the processor.
        let (at, vgprs) = (self.insts.len(), self.vgprs);
        self.insts.push(Inst::new(op, &[], &[]));
        let machine = &mut self.insts[at];
        machine.fields = inst.fields;
        for (index, slot) in defs.iter().filter(|slot| slot.dwords > 0).enumerate() {
            machine.dst[index] = vgprs.operand(slot);
        }
        // The hardware's instruction does not name the accumulator that it is tied to.
        let is_tied_alu = inst.traits.contains(Traits::TIED) && op.family().is_valu();
        for slot in operands.take(if is_tied_alu { op.row().src_count() } else { Inst::MAX_SOURCES }) {
            machine.push_src(vgprs.operand(slot));
            if slot.code == Operand::LITERAL.code() {
                machine.literal = slot.payload();
            }
        }
        if op.family() == Family::Mimg {
            *machine = join_addresses(*machine);
        }
        machine.shorten(self.settings.chip);
        machine.origin = self.origin;
        if inst.traits.contains(Traits::WITHOUT_HELPERS) {
            self.push(Inst::new(mask_op(Op::s_mov_b32, self.settings.wave), &[exec], &[saved]));
        }
    }

    fn spill(&mut self, stores: bool, register: Operand, slot: u32) {
        if !register.is_vgpr() {
            let lanes = self.settings.wave.lanes();
            let vgpr = Operand::vgpr(self.vgprs.lanes + (slot / lanes) as u8, 1);
            let lane = Operand::int((slot % lanes).into()).expect("an inline constant");
            let (op, to, from) =
                if stores { (Op::v_writelane_b32, vgpr, register) } else { (Op::v_readlane_b32, register, vgpr) };
            return self.push(Inst::new(op, &[to], &[from, lane]));
        }
        let mut offset = (self.settings.scratch_bytes.next_multiple_of(4) + 4 * slot) as i32;
        let mut base = Operand::NONE;
        if !self.settings.chip.offset_range(Op::scratch_load_b32).contains(&offset) {
            (base, self.uses_spare_sgprs) = (SPARE_SGPRS.dword(0), true);
            let mut address = Inst::new(Op::s_mov_b32, &[base], &[Operand::LITERAL]);
            address.literal = std::mem::take(&mut offset) as u32;
            self.push(address);
        }
        let inst = match stores {
            true => Inst::new(Op::scratch_store_b32, &[], &[Operand::NONE, base, register]),
            false => Inst::new(Op::scratch_load_b32, &[register], &[Operand::NONE, base]),
        };
        self.push(inst.with(Fields::Memory { offset, flags: MemoryFlags::empty(), format: 0 }));
    }
}

/// Addresses that happen to be side by side take the shorter encoding.
fn join_addresses(image: Inst) -> Inst {
    let (resources, addresses) = image.src().split_at(3);
    if !addresses.windows(2).all(|pair| pair[1].code() == pair[0].code() + u16::from(pair[0].dwords())) {
        return image;
    }
    let mut joined = Inst::new(image.op, &image.dst, resources).with(image.fields);
    joined.push_src(addresses[0].sized(addresses.iter().map(|address| address.dwords()).sum()));
    joined
}
