//! What the generated code must look like: each test shows a shader that earns something beside one that does not.
//! That the code computes the right values is the runner's to test.

use wavesmith::{Abi, Chip, Compiler, Language, Options, Shader, Source, Wave};

fn compile_with(name: &str, text: &str, options: Options) -> Shader {
    let source = Source { path: name.into(), language: Language::Glsl, bytes: format!("#version 460\n{text}").into() };
    let options = Options { abi: Abi::Vulkan, verify: true, ..options };
    let spirv = source.to_spirv(&options).unwrap();
    Compiler::new().compile(&spirv, &options).unwrap().remove(0)
}

/// The instructions, without comments and hints.
fn code(shader: &Shader) -> String {
    let listing = shader.listing();
    let lines = listing.lines().filter_map(|line| line.strip_prefix('\t')?.split(';').next());
    lines.filter(|line| !line.starts_with("s_delay_alu")).map(|line| format!("{}\n", line.trim())).collect()
}

fn kernel(size: u32, body: &str) -> String {
    format!(
        "#extension GL_KHR_shader_subgroup_shuffle : require
        #extension GL_EXT_control_flow_attributes : require
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(local_size_x = {size}) in;
        layout(binding = 0) buffer Data {{ uint data[]; }};
        layout(binding = 1) readonly buffer Table {{ uint table[]; }};
        layout(binding = 2) buffer Halves {{ float16_t halves[]; }};
        layout(push_constant) uniform Push {{ uint count; }};
        void main() {{ uint id = gl_LocalInvocationID.x; {body} }}"
    )
}

fn compute(size: u32, body: &str) -> String {
    code(&compile_with("test.comp", &kernel(size, body), Options::default()))
}

fn fragment(body: &str) -> String {
    let text = format!(
        "#extension GL_EXT_terminate_invocation : require
        layout(binding = 0) uniform sampler2D image;
        layout(binding = 1) buffer Data {{ uint data[]; }};
        layout(location = 0) in vec2 uv;
        layout(location = 0) out vec4 colour;
        void main() {{ {body} }}"
    );
    code(&compile_with("test.frag", &text, Options { gpu: Chip::GFX1030, ..Options::default() }))
}

#[track_caller]
fn only_first_has(text: &str, [with, without]: [String; 2]) {
    assert!(with.contains(text), "no {text} in\n{with}");
    assert!(!without.contains(text), "{text} in\n{without}");
}

#[test]
fn a_comparison_with_the_workgroup_size_folds() {
    only_first_has("v_cmp", [256, 128].map(|size| compute(size, "if (id < 128) data[id] = count;")));
}

#[test]
fn a_mask_wider_than_the_lane_id_vanishes() {
    let masked = |mask| compute(64, &format!("data[id] = gl_SubgroupInvocationID & {mask};"));
    only_first_has("v_and_b32", [masked(31), masked(63)]);
}

#[test]
fn small_factors_multiply_in_24_bits() {
    only_first_has(
        "u32_u24",
        ["id * 1234567", "id * count"].map(|product| compute(64, &format!("data[id] = {product};"))),
    );
}

#[test]
fn uniform_work_stays_on_the_scalar_unit() {
    let [uniform, divergent] = ["count", "id"].map(|index| compute(64, &format!("data[id] = table[{index} * 3] * 5;")));
    only_first_has("s_buffer_load_b32", [uniform.clone(), divergent.clone()]);
    only_first_has("s_mul_i32", [uniform, divergent]);
}

#[test]
fn only_a_divergent_loop_touches_exec() {
    only_first_has(
        "exec",
        ["id", "count"].map(|end| compute(64, &format!("for (uint i = 0; i < {end}; i++) data[i + id] = i;"))),
    );
}

#[test]
fn neighbouring_accesses_merge_unless_a_store_lies_between() {
    let [merged, apart] = ["", "data[count] = 1;"]
        .map(|store| compute(64, &format!("uint a = data[2 * id]; {store} data[id] = a + data[2 * id + 1];")));
    only_first_has("buffer_load_b64", [merged, apart]);
}

#[test]
fn whole_quads_run_only_for_derivatives() {
    only_first_has(
        "s_wqm",
        ["texture(image, uv)", "textureLod(image, uv, 1)"].map(|sample| fragment(&format!("colour = {sample};"))),
    );
}

#[test]
fn a_store_among_helper_lanes_is_guarded() {
    let [before, after] =
        ["data[0] = 1; colour = texture(image, uv);", "colour = texture(image, uv); data[0] = 1;"].map(fragment);
    only_first_has("s_and_saveexec", [before, after]);
}

#[test]
fn a_wave_with_no_living_lane_ends_early() {
    only_first_has(
        "exp null",
        ["if (uv.x < 0) discard;", ""].map(|kill| fragment(&format!("{kill} colour = uv.xyxy;"))),
    );
}

#[test]
fn terminated_lanes_feed_derivatives_unless_a_loop_could_trap_them() {
    let after_kill = |work| {
        fragment(&format!("vec2 at = uv; if (at.x < 0) terminateInvocation; {work} colour = texture(image, at * at);"))
    };
    let [strict, lenient] = ["while (at.x < 1) at.x += at.x + 0.1;", ""].map(after_kill);
    let until_the_loop = |code: String| code.split("v_add_f32").next().unwrap_or_default().to_owned();
    only_first_has("s_andn2_b64 exec", [until_the_loop(strict), lenient]);
}

#[test]
fn a_product_that_feeds_position_is_not_fused() {
    let vertex = |outputs: &str| {
        let text =
            format!("layout(location = 0) in vec4 a; layout(location = 0) out vec4 other; void main() {{ {outputs} }}");
        code(&compile_with("test.vert", &text, Options::default()))
    };
    only_first_has("v_fma", ["other = a * a + 1; gl_Position = a;", "gl_Position = a * a + 1;"].map(vertex));
}

/// Keeps `count` values in each lane, and as many in scalar registers, across a barrier.
fn crowded_kernel(count: u32) -> String {
    let body = format!(
        "uint kept[{count}];
        [[unroll]] for (uint i = 0; i < {count}; i++) kept[i] = data[id + 64 * i] * table[i];
        barrier();
        id = subgroupShuffle(kept[0], kept[1]);
        [[unroll]] for (uint i = 0; i < {count}; i++) data[id + 64 * i] = kept[{count} - 1 - i] + table[i];"
    );
    kernel(128, &body)
}

#[test]
fn a_full_register_file_leaves_numbers_for_the_shared_vgprs() {
    let shader = compile_with("test.comp", &crowded_kernel(256), Options { gpu: Chip::GFX1030, ..Options::default() });
    assert_eq!((shader.usage.vgprs, shader.usage.shared_vgprs), (248, 2));
}

#[test]
fn values_spill_only_when_registers_run_out() {
    for (gpu, wave) in [(Chip::GFX1100, Wave::W64), (Chip::GFX1030, Wave::W32)] {
        let [tight, roomy] = [true, false].map(|force_spills| {
            let options = Options { gpu, wave: Some(wave), force_spills, ..Options::default() };
            compile_with("test.comp", &crowded_kernel(60), options).statistics()
        });
        assert!(tight.vgpr_spills > 0 && tight.sgpr_spills > 0 && tight.vgprs <= 32, "{tight:?}");
        assert_eq!((roomy.vgpr_spills, roomy.sgpr_spills, roomy.scratch_bytes), (0, 0, 0));
    }
}

/// Computes a float from `a`, `b` and `c`, which differ between lanes.
fn arithmetic(expression: &str) -> String {
    let inputs =
        "vec3 v = uintBitsToFloat(uvec3(data[id], data[id + 64], data[id + 128])); float a = v.x, b = v.y, c = v.z;";
    compute(64, &format!("{inputs} data[id] = floatBitsToUint({expression});"))
}

#[test]
fn doubling_is_an_output_modifier() {
    only_first_has("mul:2", ["sqrt(a) * 2", "sqrt(a) * 3"].map(arithmetic));
}

#[test]
fn an_addend_starts_a_chain_of_multiply_adds() {
    only_first_has("v_mul_f32", ["dot(v.xy, v.yz)", "dot(v.xy, v.yz) + a"].map(arithmetic));
}

#[test]
fn factors_that_products_share_are_multiplied_once() {
    let multiplications = |qualifier| {
        let code = fragment(&format!("{qualifier} vec4 lit = texture(image, uv) * uv.x * uv.y; colour = lit;"));
        code.matches("v_mul_f32").count()
    };
    assert_eq!(["", "precise"].map(multiplications), [5, 8]);
}

#[test]
fn a_mix_by_zero_or_one_is_a_choice() {
    only_first_has("v_fma", ["mix(a, b, c)", "mix(a, b, float(c > 0))"].map(arithmetic));
}

#[test]
fn two_words_are_tested_for_zero_together() {
    let tested =
        |other| compute(64, &format!("uint a = data[id], b = table[id]; if (a == 0 && b == {other}) data[id] = 1;"));
    only_first_has("v_or_b32", [tested(0), tested(1)]);
}

#[test]
fn a_counted_condition_is_a_carry() {
    let counted = |step| compute(64, &format!("data[id] += table[id] > count ? {step} : 0;"));
    only_first_has("v_add_co_ci_u32", [counted(1), counted(3)]);
}

#[test]
fn a_uniform_division_is_corrected_on_the_scalar_unit() {
    only_first_has(
        "v_mul_hi_u32",
        ["id", "table[0]"].map(|number| compute(64, &format!("data[id] = {number} / count;"))),
    );
}

#[test]
fn a_scalar_result_sets_the_condition_code_itself() {
    let tested = |test| compute(64, &format!("if ({test}) data[id] = 1;"));
    only_first_has("s_cmp", ["(count & table[0]) > 4", "(count & table[0]) != 0"].map(tested));
}

#[test]
fn a_lane_move_folds_into_its_user() {
    only_first_has(
        "v_add_f32_dpp",
        ["a + subgroupShuffleXor(b, 1)", "a + subgroupShuffleXor(b, count)"].map(arithmetic),
    );
}

#[test]
fn the_halves_of_a_wave_swap_without_lds() {
    for gpu in [Chip::GFX1030, Chip::GFX1100] {
        let shuffled = |mask| {
            let text = kernel(64, &format!("data[id] = subgroupShuffleXor(table[id], {mask});"));
            code(&compile_with("test.comp", &text, Options { gpu, ..Options::default() }))
        };
        only_first_has("ds_bpermute", ["count", "32"].map(shuffled));
    }
}

#[test]
fn halves_of_one_dword_are_computed_together() {
    let squared =
        |result| compute(64, &format!("f16vec2 h = unpackFloat2x16(data[id]); data[id] = packFloat2x16({result});"));
    only_first_has("v_pk_mul_f16", ["h * h", "f16vec2(h.x * h.x, h.y + h.y)"].map(squared));
}

#[test]
fn neighbouring_halves_are_stored_together() {
    let stored =
        |gap| compute(64, &format!("halves[4 * id] = float16_t(id); halves[4 * id + {gap}] = float16_t(count);"));
    only_first_has("buffer_store_b32", [stored(1), stored(2)]);
}

#[test]
fn loads_start_before_earlier_ones_are_used() {
    let code = compute(64, "uint a = table[id] * count; data[id] = (a ^ count) * table[id * id];");
    assert!(code.rfind("buffer_load") < code.find("vmcnt"), "{code}");
}

#[test]
fn helper_lanes_stay_on_for_the_export_unless_lanes_were_killed() {
    let sampled = |before| fragment(&format!("{before} colour = texture(image, uv * uv);"));
    let after_the_sample = |code: String| code.split("image_sample").last().unwrap_or_default().to_owned();
    only_first_has("exec", ["if (uv.x < 0) discard;", ""].map(sampled).map(after_the_sample));
}

#[test]
fn a_loop_around_a_long_loop_is_not_unrolled() {
    let nest = |work: &str| {
        let body = format!(
            "for (uint i = 0; i < 8; i++) for (uint j = i; j < count; j++) {{ uint x = table[j]; {work} data[id] += x; }}"
        );
        compute(64, &body).matches("buffer_store").count()
    };
    assert_eq!([nest(""), nest(&"x = x * x + j;".repeat(16))], [8, 1]);
}

#[test]
fn a_vertex_shader_takes_its_lanes_from_the_counts_alone_unless_it_stores_to_the_ring() {
    let compiled = |gpu| {
        let text = "layout(location = 0) out vec4 other; void main() { gl_Position = other = vec4(1); }";
        code(&compile_with("test.vert", text, Options { gpu, ..Options::default() }))
    };
    only_first_has("s_bfe_u64 exec", [Chip::GFX1030, Chip::GFX1100].map(compiled));
}

#[test]
fn a_misaligned_scalar_offset_goes_in_a_register_where_the_field_counts_dwords() {
    let text = "#version 460\nlayout(binding = 0) uniform U { layout(offset = 140) uint x; };
        layout(binding = 1) buffer B { uint y; };\nvoid main() { y = x; }";
    let source = Source { path: "a.comp".into(), language: Language::Glsl, bytes: text.into() };
    let options = Options { gpu: Chip::GFX600, abi: Abi::Vulkan, ..Options::default() };
    let mut spirv = source.to_spirv(&options).unwrap().into_owned();
    *spirv.iter_mut().find(|word| **word == 140).unwrap() = 141;
    let code = code(&Compiler::new().compile(&spirv, &options).unwrap()[0]);
    assert!(code.lines().any(|line| line.starts_with("s_mov") && line.ends_with("0x8d")), "{code}");
}

#[test]
fn a_dot_product_of_bytes_takes_in_the_sum_that_is_its_only_use() {
    let summed = |more| {
        let body = format!("int dot = dotPacked4x8EXT(int(id), int(count)); data[id] = dot + table[id]; {more}");
        let text = format!("#extension GL_EXT_integer_dot_product : require\n{}", kernel(64, &body));
        code(&compile_with("test.comp", &text, Options { gpu: Chip::GFX1030, ..Options::default() }))
    };
    only_first_has("v_dot4c_i32_i8", ["", "data[count] = dot;"].map(summed));
}

#[test]
fn a_negated_multiply_add_negates_its_terms_unless_it_is_precise() {
    let negated = |kind| {
        compute(64, &format!("{kind} float x = -fma(float(id), float(count), 3.0); data[id] = floatBitsToUint(x);"))
    };
    only_first_has("v_xor_b32", ["precise", ""].map(negated));
}

#[test]
fn the_coordinates_of_a_sample_get_registers_side_by_side() {
    let code = fragment("float v = sqrt(uv.y), w = sin(v), u = cos(w); colour = texture(image, vec2(u, v)) * w;");
    assert!(code.contains("image_sample") && !code.contains(", [v"), "{code}");
}

#[test]
fn attribute_descriptors_load_before_the_primitive_is_exported() {
    let text = "layout(location = 0) in vec4 place; void main() { gl_Position = place; }";
    let code = code(&compile_with("test.vert", text, Options::default()));
    assert!(code.rfind("s_load").is_some_and(|load| Some(load) < code.find("exp prim")), "{code}");
}

#[test]
fn a_wave_is_given_up_only_for_loads_that_would_stall() {
    // The values that wait for the loop's end take nearly all the registers that cost no wave.
    let waves = |step: &str| {
        let each = |text: &str, count| String::from_iter((0..count).map(|n| text.replace('#', &n.to_string())));
        let (kept, spent) = (each("uint k# = table[id * id + 64 * #];", 44), each("sum = sum * count + k#;", 44));
        let steps = each(step, 24);
        let body =
            format!("{kept} uint sum = id; for (uint i = 0; i < count; i++) {{ {steps} }} {spent} data[id] = sum;");
        compile_with("test.comp", &kernel(64, &body), Options::default()).statistics().waves_per_simd
    };
    assert_eq!(["sum ^= table[(id ^ (i + #)) * 3];", "sum ^= sum * (i + #);"].map(waves), [10, 16]);
}

#[test]
fn a_loop_with_a_short_test_repeats_it_at_the_bottom() {
    let looped = |test| compute(64, &format!("for (uint i = 0; {test}; i++) data[i + id] = i;"));
    only_first_has("s_branch", ["i * i * i < count", "i < count"].map(looped));
}
