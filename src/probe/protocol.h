#pragma once

#include <array>
#include <string_view>

// A probe prints one "key value" line as soon as it knows something, and "call NAME" before every
// call that may not return. Keys about one GPU start with its index, as in "0.name".
namespace cudoctor::probe {

// The driver probe then reads from stdin the indices of the GPUs to run the kernel on.
inline constexpr std::string_view kPrompt = "awaiting gpus\n";

struct Attribute {
  std::string_view name;
  int number;  // CUdevice_attribute
};

// The names are also the facts' names in the `gpus` list.
inline constexpr std::array<Attribute, 48> kAttributes = {{
    {"max_threads_per_block", 1},
    {"max_block_dim_x", 2},
    {"max_block_dim_y", 3},
    {"max_block_dim_z", 4},
    {"max_grid_dim_x", 5},
    {"max_grid_dim_y", 6},
    {"max_grid_dim_z", 7},
    {"max_shared_memory_per_block", 8},
    {"total_constant_memory", 9},
    {"warp_size", 10},
    {"max_pitch", 11},
    {"max_registers_per_block", 12},
    {"clock_rate", 13},
    {"texture_alignment", 14},
    {"gpu_overlap", 15},
    {"multiprocessor_count", 16},
    {"kernel_exec_timeout", 17},
    {"integrated", 18},
    {"can_map_host_memory", 19},
    {"compute_mode", 20},
    {"maximum_texture1d_width", 21},
    {"maximum_texture2d_width", 22},
    {"maximum_texture2d_height", 23},
    {"maximum_texture3d_width", 24},
    {"maximum_texture3d_height", 25},
    {"maximum_texture3d_depth", 26},
    {"maximum_texture2d_layered_width", 27},
    {"maximum_texture2d_layered_height", 28},
    {"maximum_texture2d_layered_layers", 29},
    {"surface_alignment", 30},
    {"ecc_enabled", 32},
    {"pci_bus_id", 33},
    {"pci_device_id", 34},
    {"memory_clock_rate", 36},
    {"global_memory_bus_width", 37},
    {"l2_cache_size", 38},
    {"max_threads_per_multiprocessor", 39},
    {"async_engine_count", 40},
    {"unified_addressing", 41},
    {"maximum_texture1d_layered_width", 42},
    {"maximum_texture1d_layered_layers", 43},
    {"pci_domain_id", 50},
    {"compute_capability_major", 75},
    {"compute_capability_minor", 76},
    {"max_shared_memory_per_multiprocessor", 81},
    {"managed_memory", 83},
    {"compute_preemption_supported", 90},
    {"cooperative_launch", 95},
}};

// deviceQuery dropped the first in CUDA 13, and shows the second on Windows alone.
inline constexpr std::array<Attribute, 2> kRareAttributes = {
    {{"cooperative_multi_device_launch", 96}, {"tcc_driver", 35}}};

}  // namespace cudoctor::probe
