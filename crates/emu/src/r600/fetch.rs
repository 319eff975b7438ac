//! Runs fetch clauses, and the fetches from buffers and scratch memory.

use wavesmith_r600_isa::{Control, Fetch, FetchForm, FetchOp, Select, VertexFields};

use super::bindings::bound;
use super::texture::Pending;
use super::wave::{Context, ONE, Wave, whole_quads};
use super::{Bound, Buffer, Resource, illegal, unsupported};
use crate::format::{Format, Numeric, Texel};
use crate::{Cause, Fault, Memory, set_bits};

/// A texel for each lane, and what the select of one gives with it.
pub(super) type Fetched = ([Texel; 64], u32);

/// The data formats: the widths of the channels, the number for integers and the number for floats.
const DATA_FORMATS: [([u8; 4], u8, u8); 14] = [
    ([8, 0, 0, 0], 0x01, 0),
    ([8, 8, 0, 0], 0x07, 0),
    ([8, 8, 8, 0], 0x2c, 0),
    ([8; 4], 0x1a, 0),
    ([16, 0, 0, 0], 0x05, 0x06),
    ([16, 16, 0, 0], 0x0f, 0x10),
    ([16, 16, 16, 0], 0x2d, 0x2e),
    ([16; 4], 0x1f, 0x20),
    ([32, 0, 0, 0], 0x0d, 0x0e),
    ([32, 32, 0, 0], 0x1d, 0x1e),
    ([32, 32, 32, 0], 0x2f, 0x30),
    ([32; 4], 0x22, 0x23),
    ([10, 10, 10, 2], 0x19, 0),
    ([11, 11, 10, 0], 0, 0x16),
];

fn format_of(fields: &VertexFields) -> Result<Format, Cause> {
    let number = fields.data_format;
    let Some(&(widths, _, float)) = DATA_FORMATS.iter().find(|row| number != 0 && (row.1 == number || row.2 == number))
    else {
        return unsupported(format!("data format {number}"));
    };
    let numeric = match (fields.number_format, fields.signed) {
        _ if number == float => Numeric::Float,
        (0, false) => Numeric::Unorm,
        (0, true) => Numeric::Snorm,
        (1, false) => Numeric::Uint,
        (1, true) => Numeric::Sint,
        (2, false) => Numeric::Uscaled,
        (2, true) => Numeric::Sscaled,
        _ => return illegal("the number format is reserved"),
    };
    Ok(Format::new(widths, numeric))
}

impl Wave {
    pub fn run_fetch_clause(&mut self, context: &Context, code: Bound, control: &Control) -> Result<(), Fault> {
        let (lanes, mut pending) = (self.lanes_for(control), Pending::default());
        for (address, fetch) in code.shader.program.placed_fetches(control) {
            self.steps += 1;
            let lanes = if fetch.whole_quad { whole_quads(lanes) } else { lanes };
            let fetched = self.fetch(context.machine.memory, code, fetch, lanes, &mut pending);
            fetched.map_err(|cause| self.fault(address, fetch, cause))?;
        }
        Ok(())
    }

    fn fetch(
        &mut self,
        memory: &Memory,
        code: Bound,
        fetch: &Fetch,
        lanes: u64,
        pending: &mut Pending,
    ) -> Result<(), Cause> {
        if fetch.relative || fetch.source_relative || fetch.alternate || fetch.vertex.endian_swap != 0 {
            return unsupported("a fetch with a loop index, ALT_CONST or an endian swap");
        }
        let (texels, one) = match fetch.op.form() {
            FetchForm::Scratch => self.read_scratch(fetch, lanes)?,
            form => {
                let resource =
                    || bound(&code.bindings.resources, "resource", self.indexed(fetch.resource, fetch.resource_index)?);
                match form {
                    FetchForm::Texture => self.fetch_texture(memory, code, fetch, lanes, pending)?,
                    _ => match resource()? {
                        Resource::Buffer(buffer) => self.read_buffer(memory, buffer, fetch, lanes)?,
                        Resource::Image(_) => return illegal("the resource is an image, not a buffer"),
                    },
                }
            }
        };
        for (channel, select) in fetch.select.into_iter().enumerate().filter(|&(_, select)| select != Select::Masked) {
            let register = &mut self.gpr_mut(fetch.gpr)?[channel];
            let constant = if select == Select::One { one } else { 0 };
            set_bits(lanes).for_each(|lane| register[lane] = select.channel().map_or(constant, |at| texels[lane][at]));
        }
        Ok(())
    }

    fn read_buffer(&self, memory: &Memory, buffer: Buffer, fetch: &Fetch, lanes: u64) -> Result<Fetched, Cause> {
        let (fields, mut texels) = (&fetch.vertex, [[0; 4]; 64]);
        if fetch.op == FetchOp::GET_BUFFER_RESINFO {
            // A typed buffer counts its elements.
            let element = buffer.format.map_or(1, |format| format.bytes() as u32);
            return Ok(([[buffer.size / element, 0, 0, 0]; 64], 1));
        }
        let format = match (fields.uses_resource_format, buffer.format) {
            (false, _) => format_of(fields)?,
            (true, Some(format)) => format,
            (true, None) => return illegal("the fetch takes the buffer's format, and it has none"),
        };
        let indices = &self.gpr(fetch.source)?[fetch.source_select[0] as usize];
        let first = if fields.base == 1 { self.first_instance } else { 0 };
        let stride = if fields.ignores_stride { 0 } else { buffer.stride };
        let alignment = u64::from(format.widths[0].next_power_of_two() / 8).min(4);
        for lane in set_bits(lanes) {
            let offset =
                indices[lane].wrapping_add(first).wrapping_mul(stride).wrapping_add(fields.offset.into()).into();
            if offset < u64::from(buffer.size) && !u64::is_multiple_of(offset, alignment) {
                return Err(Cause::Misaligned { address: buffer.address + offset, alignment: alignment as u32 });
            }
            let mut bytes = [0; 16];
            buffer.read(memory, offset, &mut bytes[..format.bytes()])?;
            texels[lane] = format.decode(&bytes);
        }
        Ok((texels, format.one()))
    }

    fn read_scratch(&self, fetch: &Fetch, lanes: u64) -> Result<Fetched, Cause> {
        let (fields, mut texels) = (&fetch.scratch, [[0; 4]; 64]);
        if fields.burst > 0 {
            return unsupported("a burst on scratch memory");
        }
        let indices = if fields.indexed { self.gpr(fetch.source)?[fetch.source_select[0] as usize] } else { [0; 64] };
        for lane in set_bits(lanes) {
            let element =
                self.scratch_element(fields.base, indices[lane].min(fields.array_size.into()), fields.element_size)?;
            texels[lane].iter_mut().zip(&self.scratch[element]).for_each(|(value, stored)| *value = stored[lane]);
        }
        Ok((texels, ONE))
    }
}
