//! Every address space and layout, atomics, barriers, descriptor arrays and the compute built-ins.

use super::{Scene, floats, noise};

#[test]
fn narrow_and_wide_vectors_at_every_alignment() {
    for ty in ["uint8_t", "u8vec2", "u8vec3", "u8vec4", "u16vec2", "u16vec3", "u16vec4", "uvec3", "u64vec3"] {
        let mut scene = Scene::default();
        scene.bind_buffer(&noise(4096));
        scene.bind_buffer(&noise(4096));
        scene.push_constants = noise(128);
        let code = format!(
            "layout(local_size_x = 8) in;
             struct Packed {{ uint8_t before; {ty} value; uint8_t after; }};
             layout(binding = 0, scalar) buffer Tight {{ Packed tight[]; }};
             layout(binding = 1, std430) buffer Padded {{ {ty} padded[]; }};
             layout(push_constant, scalar) uniform Push {{ uint8_t first; {ty} fixed_place; {ty} indexed[2]; }};
             shared {ty} exchanged[8];
             void main() {{
                 uint i = gl_LocalInvocationID.x;
                 exchanged[i] = tight[i].value + fixed_place;
                 barrier();
                 tight[i + 8].value = padded[i] ^ indexed[i & 1];
                 padded[i + 8] = exchanged[7 - i];
             }}"
        );
        scene.check_compute([1; 3], &code);
    }
}

#[test]
fn matrices_in_both_layouts_and_half_floats() {
    let mut scene = Scene::default();
    scene.bind_buffer(&floats((0..512).map(|index| index as f32)));
    let code = "layout(local_size_x = 3) in;
        layout(binding = 0) buffer Data { layout(row_major) mat3x2 rows[6]; mat3x2 columns[6]; f16vec4 halves[3]; };
        void main() {
            uint i = gl_LocalInvocationID.x;
            rows[i + 3] = columns[i];
            columns[i + 3][i] = rows[i][2 - i];
            halves[i] = f16vec4(rows[i][i], rows[0][1][i & 1], 0.5);
        }";
    scene.check_compute([1; 3], code);
}

#[test]
fn private_arrays_constant_tables_and_indices_below_zero() {
    let mut scene = Scene::default();
    scene.bind_buffer(&noise(2048));
    let code = "layout(local_size_x = 64) in;
        layout(binding = 0) buffer Data { uint count; uint data[]; };
        struct Entry { uint8_t small; bool flag; uint64_t large; };
        const Entry ENTRIES[3] = { { uint8_t(3), true, 1ul << 40 }, { uint8_t(250), false, 5ul }, { uint8_t(9), true, ~0ul } };
        const uint PRIMES[40] = { 2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83,
            89, 97, 101, 103, 107, 109, 113, 127, 131, 137, 139, 149, 151, 157, 163, 167, 173 };
        shared uint neighbours[64];
        void main() {
            uint i = gl_LocalInvocationID.x, own[150];
            int below = int(i) - 1 + min(data.length() - 511, 0);
            for (uint at = 0; at < data.length() - 361; at++) own[at] = at * i;
            neighbours[below + 1] = data[below + 65];
            barrier();
            Entry entry = ENTRIES[data[i + 128] % 3];
            uint large = entry.flag ? uint(entry.large >> 20) : 0;
            data[i] = own[data[i] % 150] + own[below + 2] + PRIMES[i % 40] + entry.small + large + neighbours[63 - i];
        }";
    scene.check_compute([1; 3], code);
}

#[test]
fn offsets_beyond_an_instructions_own_field() {
    let mut scene = Scene::default();
    scene.bind_buffer(&noise(24000));
    let code = "layout(local_size_x = 2) in;
        layout(binding = 0) buffer Data { uint near[5000]; uint far[]; };
        layout(binding = 0) readonly buffer Fixed { uint fixed_data[]; };
        shared uint local[16384];
        void main() {
            uint i = gl_LocalInvocationID.x, own[1200];
            own[1100 + i] = local[16382 + i] = far[i];
            barrier();
            far[i + 2] = own[1100 + (near[i] >> 31) * i * (1 - i) + i] + local[16383] + fixed_data[5900] + fixed_data[300000];
        }";
    scene.check_compute([1; 3], code);
}

#[test]
fn physical_pointers() {
    let mut scene = Scene::default();
    let address = scene.buffer(&noise(1024)).buffer().unwrap().address;
    scene.push_constants = [address + 512, u64::MAX].map(u64::to_le_bytes).concat();
    let code = "layout(local_size_x = 8) in;
        layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Items { u16vec2 pair; uvec3 items[]; };
        layout(push_constant) uniform Push { Items middle; int64_t back; };
        void main() {
            int i = int(gl_LocalInvocationID.x);
            Items earlier = Items(uint64_t(middle) + back * 256);
            middle.items[i] = earlier.items[i + int(back) + 1] + middle.pair.y;
            atomicAdd(earlier.items[12].z, i);
        }";
    scene.check_compute([1; 3], code);
}

#[test]
fn atomics_with_and_without_instructions() {
    for (ty, ops) in [
        ("int", &["Add", "Min", "Max", "And", "Or", "Xor"][..]),
        ("uint64_t", &["Add", "Min", "Max", "And", "Or", "Xor"]),
        ("float", &["Add", "Min", "Max"]),
        ("double", &["Add", "Min", "Max"]),
    ] {
        let mut scene = Scene::default();
        scene.bind_buffer(&[0; 4096]);
        let apply = |(at, op)| format!("atomic{op}(total[{at}], value); atomic{op}(local[{at}], value);");
        let swap = if ops.len() > 3 { "own[i] += atomicCompSwap(own[i + 80], value, value + 1);" } else { "" };
        let code = format!(
            "layout(local_size_x = 80) in;
             layout(binding = 0) buffer Data {{ {ty} total[16]; {ty} own[]; }};
             shared {ty} local[8];
             void main() {{
                 uint i = gl_LocalInvocationID.x;
                 {ty} value = {ty}(int(i) * 3 - 70);
                 if (i < 8) local[i] = {ty}(5);
                 barrier();
                 {}
                 own[i] = atomicExchange(own[i + 80], value) + atomicAdd(own[i + 160], value) + atomicAdd(own[i + 160], value);
                 {swap}
                 barrier();
                 if (i < 8) total[i + 8] = local[i];
             }}",
            ops.iter().enumerate().map(apply).collect::<String>()
        );
        scene.check_compute([1; 3], &code);
    }
}

#[test]
fn barriers_order_buffers_between_waves() {
    let mut scene = Scene::default();
    scene.bind_buffer(&noise(2048));
    let code = "#pragma use_vulkan_memory_model
        layout(local_size_x = 128) in;
        layout(binding = 0) nonprivate buffer Data { uint data[]; };
        void main() {
            uint i = gl_LocalInvocationID.x;
            data[i] = i * i;
            controlBarrier(gl_ScopeWorkgroup, gl_ScopeDevice, gl_StorageSemanticsBuffer,
                           gl_SemanticsAcquireRelease | gl_SemanticsMakeAvailable | gl_SemanticsMakeVisible);
            uint other = atomicLoad(data[i + 256], gl_ScopeDevice, 0, 0);
            atomicStore(data[i + 128], data[127 - i] + other, gl_ScopeDevice, 0, 0);
        }";
    scene.check_compute([1; 3], code);
}

#[test]
fn arrays_of_buffers_with_uniform_and_divergent_indices() {
    let mut scene = Scene::default();
    let buffers = [256, 320, 384].map(|bytes| scene.buffer(&noise(bytes)));
    scene.bind(buffers);
    scene.push_constants = 2u32.to_le_bytes().into();
    let code = "layout(local_size_x = 8) in;
        layout(binding = 0) buffer Data { uint count; uvec2 pairs[]; } buffers[];
        layout(push_constant) uniform Push { uint chosen; };
        void main() {
            uint i = gl_LocalInvocationID.x, own = i % 3;
            uvec2 pair = buffers[nonuniformEXT(2 - own)].pairs[i] + buffers[chosen].pairs[i] + buffers[1].pairs[0];
            buffers[nonuniformEXT(own)].pairs[i + 8] = pair + buffers[nonuniformEXT(own)].pairs.length();
            atomicAdd(buffers[nonuniformEXT(own)].count, i);
        }";
    scene.check_compute([1; 3], code);
}

#[test]
fn more_push_constants_than_user_sgprs() {
    let mut scene = Scene::default();
    scene.bind_buffer(&[0; 128]);
    scene.push_constants = noise(128);
    let stores: String =
        (0..32).map(|at| format!("data[{at}] = words[{}] + gl_NumWorkGroups[{}];", 31 - at, at % 3)).collect();
    let code = format!(
        "layout(binding = 0) buffer Data {{ uint data[]; }};
         layout(push_constant) uniform Push {{ uint words[32]; }};
         void main() {{ {stores} }}"
    );
    scene.check_compute([1; 3], &code);
}

#[test]
fn compute_built_ins() {
    for [x, y, z] in [[70, 1, 1], [1, 5, 1], [4, 1, 3], [5, 7, 3]] {
        let mut scene = Scene::default();
        scene.bind_buffer(&vec![0; 32 * 12 * x * y * z]);
        let code = format!(
            "layout(local_size_x = {x}, local_size_y = {y}, local_size_z = {z}) in;
             layout(binding = 0) buffer Data {{ uvec4 data[][2]; }};
             void main() {{
                 uvec3 size = gl_NumWorkGroups * gl_WorkGroupSize, id = gl_GlobalInvocationID;
                 uint at = (id.z * size.y + id.y) * size.x + id.x;
                 data[at][0] = uvec4(gl_LocalInvocationID + 100 * gl_WorkGroupID, gl_LocalInvocationIndex);
                 data[at][1] = uvec4(gl_SubgroupID, gl_NumSubgroups, gl_SubgroupInvocationID, gl_SubgroupSize);
             }}"
        );
        scene.check_compute([2, 3, 2], &code);
    }
}
