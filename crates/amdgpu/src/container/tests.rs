use object::{Object, ObjectSection, ObjectSymbol};
use wavesmith_amdgpu_isa::register::{Registers, compute_dispatch_initiator, compute_pgm_rsrc2};
use wavesmith_amdgpu_isa::{Chip, Operand, Wave};
use wavesmith_ir::Stage;

use super::*;
use crate::abi::{Abi, ConstantData, Layout, UserSgpr};
use crate::codegen::Usage;

/// A wave32 loop with one word of constant data.
fn shader(abi: Abi, entry: &str) -> Shader {
    let compare = Inst::new(Op::v_cmp_eq_u32, &[Operand::VCC], &[Operand::ZERO, Operand::vgpr(0, 1)]);
    let mut code = Vec::new();
    for inst in [compare, Inst::control(Op::s_cbranch_vccz, -2i16 as u16), Inst::control(Op::s_endpgm, 0)] {
        encode(Chip::GFX1100, &inst, &mut code).unwrap();
    }
    let mut registers = Registers::default();
    registers.set(compute_pgm_rsrc2::USER_SGPR, 2u32).set(compute_pgm_rsrc2::LDS_SIZE, 1u32);
    registers.set(compute_dispatch_initiator::CS_W32_EN, true);
    let layout = Layout {
        entry: entry.to_owned(),
        stage: Stage::Compute.name(),
        abi,
        workgroup_size: [32, 1, 1],
        user_sgprs: vec![UserSgpr::KernelArguments(0), UserSgpr::KernelArguments(1)],
        lds_bytes: 100,
        constant_data: ConstantData { bytes_before_entry: 256, words: vec![0x1234_5678] },
        ..Layout::default()
    };
    Shader {
        annotations: Default::default(),
        chip: Chip::GFX1100,
        wave: Wave::W32,
        stage: Stage::Compute,
        code,
        registers,
        usage: Usage::default(),
        layout,
    }
}

#[test]
fn constant_data_lies_where_the_code_looks_and_outside_its_section() {
    for abi in [Abi::Hsa, Abi::Vulkan] {
        let shader = shader(abi, "main");
        let bytes = shader.elf();
        let file = object::File::parse(&*bytes).unwrap();
        let [text, rodata] = [".text", ".rodata"].map(|name| file.section_by_name(name).unwrap());
        assert_eq!(text.address() % 256, 0);
        assert_eq!(text.data().unwrap(), shader.binary());
        assert_eq!(text.size(), 4 * 128);
        assert_eq!(rodata.data_range(text.address() - 256, 4).unwrap().unwrap(), bytes_of(&[0x1234_5678]));
    }
}

#[test]
fn the_descriptor_points_at_the_code_and_leaves_lds_to_the_packet() {
    let bytes = shader(Abi::Hsa, "main").elf();
    let file = object::File::parse(&*bytes).unwrap();
    let address = |name| file.dynamic_symbols().find(|symbol| symbol.name() == Ok(name)).unwrap().address() as usize;
    let entry_offset = (address("main") - address("main.kd")) as u32;
    let expected = [100, 0, 0, 0, entry_offset, 0, 0, 0, 0, 0, 0, 0, 0, 2 << 1, 0x408, 0];
    assert_eq!(bytes[address("main.kd")..][..64], bytes_of(&expected));
}

#[test]
fn a_file_disassembles_with_its_labels_wave_size_and_registers() {
    for abi in [Abi::Hsa, Abi::Vulkan] {
        let shader = shader(abi, "main");
        for text in [shader.listing(), disassemble(&shader.elf()).unwrap()] {
            let label = text.lines().find_map(|line| line.strip_suffix(':').filter(|label| label.starts_with(".L")));
            let branch = format!("s_cbranch_vccz {} ", label.unwrap());
            for part in ["v_cmp_eq_u32_e32 vcc_lo, 0, v0", &branch, "USER_SGPR=2", &format!("{} ABI", abi.name())] {
                assert!(text.contains(part), "no `{part}` in\n{text}");
            }
        }
    }
}

#[test]
fn an_entry_point_name_stays_text() {
    for name in ["a\n\ts_trap 2 ;\"\r\0", "", "9é"] {
        let shader = shader(Abi::Hsa, name);
        for text in [shader.listing(), disassemble(&shader.elf()).unwrap()] {
            let code: Vec<&str> = text.split(['\n', '\r']).filter(|line| !line.starts_with(';')).collect();
            assert!(code.iter().all(|line| line.is_ascii() && !line.trim().starts_with("s_trap")), "{text}");
        }
    }
}

#[test]
fn a_damaged_file_gets_an_error_or_a_listing() {
    let whole = shader(Abi::Hsa, "main").elf();
    assert!((0..whole.len()).step_by(7).all(|length| disassemble(&whole[..length]).is_err()));
    let refused = (0..whole.len()).filter(|&index| {
        let mut damaged = whole.clone();
        damaged[index] ^= 0xff;
        disassemble(&damaged).is_err()
    });
    assert!(refused.count() > 0);
}
