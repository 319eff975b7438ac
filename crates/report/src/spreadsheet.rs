//! The report as CSV: with our columns, or with those of Radeon GPU Analyzer's statistics.

use wavesmith::Chip;
use wavesmith::isa::Unit;

use crate::metric::{self, Figures};
use crate::{Report, Row};

/// Each cell with the name of its column.
type Cells = Vec<(String, String)>;

impl Report {
    /// Every figure of every shader.
    pub fn csv(&self) -> String {
        write(self.shaders.iter().map(our_cells))
    }

    /// RGA has a file for each shader and so names none. Where there are several, names follow its last column.
    pub fn rga_csv(&self) -> String {
        let key = |row: &Row| [text(&row.name.file), text(&row.name.entry), row.name.stage.clone()];
        let has_several = self.shaders.windows(2).any(|pair| key(&pair[0]) != key(&pair[1]));
        write(self.shaders.iter().map(|row| {
            let names = ["FILE", "ENTRY", "STAGE"].map(String::from).into_iter().zip(key(row));
            rga_cells(row).into_iter().chain(names.filter(|_| has_several)).collect()
        }))
    }
}

fn our_cells(row: &Row) -> Cells {
    let (name, cost, mut cells) = (&row.name, &row.cost, Cells::new());
    let mut add = |column: &str, cell: String| cells.push((column.to_owned(), cell));
    let optional = |number: Option<u64>| number.map(|number| number.to_string()).unwrap_or_default();
    for (column, words) in [("file", &name.file), ("entry", &name.entry), ("stage", &name.stage), ("gpu", &name.gpu)] {
        add(column, text(words));
    }
    add("abi", Report::ABI.name().to_owned());
    add("wave", row.wave.to_string());
    metric::NAMES.iter().zip(Figures::of(cost).values()).for_each(|(column, value)| add(column, value.to_string()));
    add("hints", cost.hints.to_string());
    add("limited_by", cost.limited_by.to_owned());
    add("next_waves_per_simd", optional(cost.next_wave.map(|next| next.waves_per_simd.into())));
    add("next_fewer_vgprs", optional(cost.next_wave.map(|next| next.fewer_vgprs.into())));
    add("next_fewer_sgprs", optional(cost.next_wave.map(|next| next.fewer_sgprs.into())));
    add("next_fewer_lds_bytes", optional(cost.next_wave.map(|next| next.fewer_lds_bytes.into())));
    for (path, cycles) in
        [("shortest", row.paths.map(|paths| paths.shortest)), ("longest", row.paths.map(|paths| paths.longest))]
    {
        for unit in Unit::ALL {
            add(&format!("{path}_{}", unit.name()), optional(cycles.map(|cycles| cycles[unit as usize].into())));
        }
    }
    add("position_only_instructions", optional(row.position_only.map(|cost| cost.instructions.into())));
    add("position_only_vgprs", optional(row.position_only.map(|cost| cost.vgprs.into())));
    add("position_only_cycles", optional(row.position_only.map(|cost| cost.cycles)));
    add("peak_live_vgprs", row.peak.live_vgprs.to_string());
    add("peak_place", text(row.peak.place.as_deref().unwrap_or_default()));
    add("warnings", row.warnings.len().to_string());
    cells
}

fn rga_cells(row: &Row) -> Cells {
    let (cost, chip) = (&row.cost, Chip::find(&row.name.gpu).expect("it was compiled for this chip"));
    let [x, y, z] = row.workgroup_size.unwrap_or_default();
    let figures = [
        ("SCRATCH_MEM", cost.scratch_bytes),
        ("THREADS_PER_WORKGROUP", x * y * z),
        ("WAVEFRONT_SIZE", row.wave),
        ("AVAILABLE_LDS_BYTES", chip.lds_bytes),
        ("USED_LDS_BYTES", cost.lds_bytes),
        ("AVAILABLE_SGPRs", chip.sgprs),
        ("USED_SGPRs", cost.sgprs),
        ("SGPR_SPILLS", cost.sgpr_spills),
        ("AVAILABLE_VGPRs", chip.vgprs),
        ("USED_VGPRs", cost.vgprs),
        ("VGPR_SPILLS", cost.vgpr_spills),
        ("CL_WORKGROUP_X_DIMENSION", x),
        ("CL_WORKGROUP_Y_DIMENSION", y),
        ("CL_WORKGROUP_Z_DIMENSION", z),
        ("ISA_SIZE", cost.code_bytes),
    ];
    let figures = figures.map(|(column, value)| (column.to_owned(), value.to_string()));
    [("DEVICE".to_owned(), chip.name.to_owned())].into_iter().chain(figures).collect()
}

/// A spreadsheet would run a cell that starts as a formula does.
fn text(words: &str) -> String {
    let is_formula = words.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{words}", if is_formula { "'" } else { "" })
}

fn write(rows: impl Iterator<Item = Cells>) -> String {
    let mut bytes = Vec::new();
    let mut writer = csv::Writer::from_writer(&mut bytes);
    for (index, cells) in rows.enumerate() {
        let heading = if index == 0 { writer.write_record(cells.iter().map(|cell| &cell.0)) } else { Ok(()) };
        heading.and(writer.write_record(cells.iter().map(|cell| &cell.1))).expect("every row has the same columns");
    }
    drop(writer);
    String::from_utf8(bytes).expect("the cells are text")
}
