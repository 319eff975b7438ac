//! Has the Vulkan driver build one pipeline, and reads its statistics.
//!
//! A lone vertex or fragment shader becomes a pipeline library together with its input or output state, so that it has no
//! prologue or epilogue and keeps all its varyings.
//!
//! Every `unsafe` block is a Vulkan call whose arguments outlive it and whose handles belong to the one device.
#![allow(unsafe_code)]

use std::ffi::CString;

use anyhow::{Context, Result, ensure};
use ash::khr::pipeline_executable_properties as executables;
use ash::vk::{self, GraphicsPipelineLibraryFlagsEXT as Parts, PipelineCreateFlags, ShaderStageFlags};

use super::interface::Interface;
use super::radv::{self, Executable, Request, Stage};
use super::timing;

pub struct Driver {
    /// Keeps the loader's library open.
    _entry: ash::Entry,
    device: ash::Device,
    executables: executables::Device,
    push_constant_bytes: u32,
    /// RADV counts a SIMD's waves as if they had this many lanes.
    least_lanes: u32,
    pub version: String,
}

/// Destroys its pipeline when dropped.
struct Pipeline<'a>(&'a ash::Device, vk::Pipeline);

impl Drop for Pipeline<'_> {
    fn drop(&mut self) {
        unsafe { self.0.destroy_pipeline(self.1, None) }
    }
}

impl Driver {
    pub fn open() -> Result<Self> {
        let entry = unsafe { ash::Entry::load() }?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        let instance = unsafe { entry.create_instance(&info, None) }?;
        let gpu = *unsafe { instance.enumerate_physical_devices() }?.first().context("no device")?;
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut sizes = vk::PhysicalDeviceSubgroupSizeControlProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut driver).push_next(&mut sizes);
        unsafe { instance.get_physical_device_properties2(gpu, &mut properties) };
        let push_constant_bytes = properties.properties.limits.max_push_constants_size;
        let version = driver.driver_info_as_c_str()?.to_string_lossy().into_owned();
        let device = open_device(&instance, gpu)?;
        let executables = executables::Device::new(&instance, &device);
        Ok(Self {
            _entry: entry,
            device,
            executables,
            push_constant_bytes,
            least_lanes: sizes.min_subgroup_size,
            version,
        })
    }

    /// Times the pipeline's creation, then creates it once more, untimed, for its statistics and its listing.
    pub fn measure(&self, request: &Request) -> Result<radv::Pipeline> {
        let mut parts = Vec::new();
        for stage in &request.stages {
            let code = vk::ShaderModuleCreateInfo::default().code(&stage.words);
            let module = unsafe { self.device.create_shader_module(&code, None) }?;
            let wave =
                vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default().required_subgroup_size(stage.lanes);
            parts.push((module, CString::new(&*stage.entry)?, wave));
        }
        let modules: Vec<_> = parts.iter().map(|part| part.0).collect();
        let infos = parts.iter_mut().zip(&request.stages).map(|((module, entry, wave), stage)| {
            vk::PipelineShaderStageCreateInfo::default()
                .stage(ShaderStageFlags::from_raw(stage.interface.stage))
                .module(*module)
                .name(entry)
                .push_next(wave)
        });
        let infos: Vec<_> = infos.collect();
        let layout = self.layout(&Interface::shared_by(request.stages.iter().map(|stage| &stage.interface)))?;
        let create = |flags| self.pipeline(&infos, layout, &request.stages, flags);
        let time = timing::least_of(request.repeat, || create(PipelineCreateFlags::empty()));
        let capture =
            PipelineCreateFlags::CAPTURE_STATISTICS_KHR | PipelineCreateFlags::CAPTURE_INTERNAL_REPRESENTATIONS_KHR;
        let executables = create(capture).and_then(|pipeline| {
            request.stages.iter().map(|stage| self.executable(pipeline.1, stage)).collect::<Result<_>>()
        });
        unsafe {
            self.device.destroy_pipeline_layout(layout, None);
            modules.into_iter().for_each(|module| self.device.destroy_shader_module(module, None));
        }
        Ok(radv::Pipeline { time, executables: executables? })
    }

    fn layout(&self, interface: &Interface) -> Result<vk::PipelineLayout> {
        let mut sets = Vec::new();
        for set in &interface.sets {
            let bindings = set.iter().map(|(&binding, &(kind, count))| vk::DescriptorSetLayoutBinding {
                binding,
                descriptor_type: vk::DescriptorType::from_raw(kind),
                descriptor_count: count,
                stage_flags: ShaderStageFlags::ALL,
                ..Default::default()
            });
            let bindings: Vec<_> = bindings.collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            sets.push(unsafe { self.device.create_descriptor_set_layout(&info, None) }?);
        }
        let push =
            [vk::PushConstantRange { stage_flags: ShaderStageFlags::ALL, offset: 0, size: self.push_constant_bytes }];
        let push = &push[..usize::from(interface.push_constants)];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(push);
        let layout = unsafe { self.device.create_pipeline_layout(&info, None) };
        for set in sets {
            unsafe { self.device.destroy_descriptor_set_layout(set, None) };
        }
        Ok(layout?)
    }

    fn pipeline(
        &self,
        infos: &[vk::PipelineShaderStageCreateInfo],
        layout: vk::PipelineLayout,
        stages: &[Stage],
        flags: PipelineCreateFlags,
    ) -> Result<Pipeline<'_>> {
        let (cache, first) = (vk::PipelineCache::null(), &stages[0].interface);
        let create = |info: vk::GraphicsPipelineCreateInfo| unsafe {
            self.device.create_graphics_pipelines(cache, &[info], None)
        };
        let whole = vk::GraphicsPipelineCreateInfo::default().flags(flags).stages(infos).layout(layout);
        let library = whole.flags(flags | PipelineCreateFlags::LIBRARY_KHR);
        let parts = |parts| vk::GraphicsPipelineLibraryCreateInfoEXT::default().flags(parts);
        let created = match (infos[0].stage, stages.get(1)) {
            (ShaderStageFlags::COMPUTE, _) => {
                let info = vk::ComputePipelineCreateInfo::default().flags(flags).stage(infos[0]).layout(layout);
                unsafe { self.device.create_compute_pipelines(cache, &[info], None) }
            }
            (_, Some(second)) => {
                with_vertex_state(whole, first, |info| with_fragment_state(info, &second.interface, create))
            }
            (ShaderStageFlags::VERTEX, None) => {
                let mut parts = parts(Parts::VERTEX_INPUT_INTERFACE | Parts::PRE_RASTERIZATION_SHADERS);
                with_vertex_state(library.push_next(&mut parts), first, create)
            }
            _ => {
                let mut parts = parts(Parts::FRAGMENT_SHADER | Parts::FRAGMENT_OUTPUT_INTERFACE);
                with_fragment_state(library.push_next(&mut parts), first, create)
            }
        };
        Ok(Pipeline(&self.device, created.map_err(|(_, error)| error)?[0]))
    }

    fn executable(&self, pipeline: vk::Pipeline, stage: &Stage) -> Result<Executable> {
        let info = vk::PipelineInfoKHR::default().pipeline(pipeline);
        let parts = unsafe { self.executables.get_pipeline_executable_properties(&info) }?;
        let index = parts.iter().position(|part| part.stages.as_raw() & stage.interface.stage != 0);
        let index = index.context("the pipeline has no code for a stage")?;
        let lanes = parts[index].subgroup_size;
        ensure!(lanes == stage.lanes, "the driver chose wave{lanes}");
        let executable = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline).executable_index(index as u32);
        let statistics = unsafe { self.executables.get_pipeline_executable_statistics(&executable) }?;
        let get = |name: &str| {
            let is_named = |found: &std::ffi::CStr| found.to_bytes().eq_ignore_ascii_case(name.as_bytes());
            let found = statistics.iter().find(|statistic| statistic.name_as_c_str().is_ok_and(is_named));
            found.map(|statistic| unsafe { statistic.value.u64 } as u32).with_context(|| format!("no {name}"))
        };
        Ok(Executable {
            listing: self.listing(&executable)?,
            code_bytes: get("Code size")?,
            waves_per_simd: get("Subgroups per SIMD")? * self.least_lanes / lanes,
            spills: get("Spilled SGPRs")? + get("Spilled VGPRs")?,
            scratch_bytes: get("Scratch size")? / lanes,
            latency: get("Latency")?,
            inverse_throughput: get("Inverse Throughput")?,
        })
    }

    fn listing(&self, executable: &vk::PipelineExecutableInfoKHR) -> Result<String> {
        let mut texts = unsafe { self.executables.get_pipeline_executable_internal_representations(executable) }?;
        let assembly = texts.iter_mut().find(|text| text.name_as_c_str() == Ok(c"Assembly")).context("no listing")?;
        let mut listing = vec![0u8; assembly.data_size];
        assembly.p_data = listing.as_mut_ptr().cast();
        let fill = self.executables.fp().get_pipeline_executable_internal_representations_khr;
        unsafe { fill(self.device.handle(), executable, &mut (texts.len() as u32), texts.as_mut_ptr()) }.result()?;
        Ok(String::from_utf8(listing)?)
    }
}

/// A device with every core feature but robust access, which would add code that the shader did not ask for.
fn open_device(instance: &ash::Instance, gpu: vk::PhysicalDevice) -> Result<ash::Device> {
    fn offered<T: vk::ExtendsPhysicalDeviceFeatures2 + Default>(
        instance: &ash::Instance,
        gpu: vk::PhysicalDevice,
    ) -> T {
        let mut features = T::default();
        let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut features);
        unsafe { instance.get_physical_device_features2(gpu, &mut all) };
        features
    }
    let core = unsafe { instance.get_physical_device_features(gpu) }.robust_buffer_access(false);
    let mut v11: vk::PhysicalDeviceVulkan11Features = offered(instance, gpu);
    let mut v12: vk::PhysicalDeviceVulkan12Features = offered(instance, gpu);
    let mut v13 = offered::<vk::PhysicalDeviceVulkan13Features>(instance, gpu).robust_image_access(false);
    let mut library: vk::PhysicalDeviceGraphicsPipelineLibraryFeaturesEXT = offered(instance, gpu);
    let mut executable: vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR = offered(instance, gpu);
    let extensions = [executables::NAME, vk::KHR_PIPELINE_LIBRARY_NAME, vk::EXT_GRAPHICS_PIPELINE_LIBRARY_NAME];
    let extensions = extensions.map(|name| name.as_ptr());
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions)
        .enabled_features(&core)
        .push_next(&mut v11)
        .push_next(&mut v12)
        .push_next(&mut v13)
        .push_next(&mut executable)
        .push_next(&mut library);
    Ok(unsafe { instance.create_device(gpu, &info, None) }?)
}

fn with_vertex_state<T>(
    info: vk::GraphicsPipelineCreateInfo,
    interface: &Interface,
    create: impl FnOnce(vk::GraphicsPipelineCreateInfo) -> T,
) -> T {
    let attributes = interface.formats.iter().map(|(&location, &format)| vk::VertexInputAttributeDescription {
        location,
        binding: 0,
        format: vk::Format::from_raw(format),
        offset: 16 * location,
    });
    let attributes: Vec<_> = attributes.collect();
    let bindings = [vk::VertexInputBindingDescription::default().stride(512)];
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let rasteriser = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default()
        .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
    create(
        info.vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasteriser)
            .dynamic_state(&dynamic),
    )
}

fn with_fragment_state<T>(
    info: vk::GraphicsPipelineCreateInfo,
    interface: &Interface,
    create: impl FnOnce(vk::GraphicsPipelineCreateInfo) -> T,
) -> T {
    let count = interface.formats.last_key_value().map_or(0, |(last, _)| last + 1);
    let formats = (0..count).map(|location| vk::Format::from_raw(*interface.formats.get(&location).unwrap_or(&0)));
    let formats: Vec<_> = formats.collect();
    let blend = vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::RGBA)
        .blend_enable(interface.dual_source)
        .src_color_blend_factor(vk::BlendFactor::ONE)
        .dst_color_blend_factor(vk::BlendFactor::SRC1_COLOR)
        .src_alpha_blend_factor(vk::BlendFactor::ONE)
        .dst_alpha_blend_factor(vk::BlendFactor::SRC1_ALPHA);
    let blends = vec![blend; formats.len()];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
    let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(true)
        .depth_write_enable(true)
        .depth_compare_op(vk::CompareOp::LESS);
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&formats)
        .depth_attachment_format(vk::Format::D32_SFLOAT_S8_UINT)
        .stencil_attachment_format(vk::Format::D32_SFLOAT_S8_UINT);
    create(
        info.color_blend_state(&blend)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .push_next(&mut rendering),
    )
}
