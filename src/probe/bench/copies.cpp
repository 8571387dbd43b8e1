// The speed of copies: within a GPU, to and from the host, and between GPUs.
#include <array>
#include <cmath>
#include <numeric>

#include "src/probe/bench/device.h"
#include "src/probe/nvml_api.h"

namespace cudoctor::probe::bench {
namespace {

constexpr std::size_t kMib = std::size_t{1} << 20U;

bool report_speed(const Session& session, std::string_view key, std::size_t bytes,
                  const std::function<bool()>& copy, Seconds budget) {
  const auto time = copy() ? best_time(copy, budget) : std::nullopt;
  if (time) session.report(key, std::llround(static_cast<double>(bytes) / time->count() / 1e6));
  return time.has_value();
}

// An idle link drops to its slowest generation, so it is read while copies are under way.
void report_link(const Device& device, const std::function<void()>& start_copies) {
  Session nvml;
  for (const std::string& name : nvml_libraries()) {
    if (!nvml.loaded()) nvml = device.session.with_library(name);
  }
  std::array<char, 32> address{};
  nvml::Device handle = nullptr;
  if (!nvml.loaded() || nvml.call(nvml::kInit) != 0 ||
      device.session.call(cuda::kDeviceGetPciBusId, address.data(), 31, device.handle) != 0 ||
      nvml.call(nvml::kHandleByAddress, address.data(), &handle) != 0)
    return;
  start_copies();
  for (const auto& [key, query] : {std::pair("link_generation", nvml::kLinkGeneration),
                                   std::pair("link_width", nvml::kLinkWidth)}) {
    if (unsigned value = 0; nvml.call(query, handle, &value) == 0)
      device.session.report(key, value);
  }
}

}  // namespace

bool measure_memory(const Device& device) {
  // Far larger than any cache.
  const std::size_t bytes = std::min(2048 * kMib, device.free_bytes() / 4);
  const Buffer from(device, bytes);
  const Buffer to(device, bytes);
  const auto copy = [&] {
    return device.must(cuda::kMemcpyDtoD, to.address(), from.address(), bytes) &&
           device.must(cuda::kCtxSynchronize);
  };
  // Each byte is read and written.
  return from.address() != 0 && to.address() != 0 &&
         report_speed(device.session, "memory_mb_s", 2 * bytes, copy, device.budget / 4);
}

bool measure_host_copies(const Device& device) {
  const std::size_t bytes = std::min(64 * kMib, device.free_bytes() / 4);
  const Buffer memory(device, bytes);
  void* host = nullptr;
  if (memory.address() == 0 || !device.must(cuda::kMemAllocHost, &host, bytes)) return false;
  const auto up = [&] { return device.must(cuda::kMemcpyHtoD, memory.address(), host, bytes); };
  const auto down = [&] { return device.must(cuda::kMemcpyDtoH, host, memory.address(), bytes); };
  const bool copied = report_speed(device.session, "to_gpu_mb_s", bytes, up, device.budget / 8) &&
                      report_speed(device.session, "from_gpu_mb_s", bytes, down, device.budget / 8);
  if (copied) {
    report_link(device, [&] {
      up();
      for (int copy = 0; copy < 4; ++copy)
        device.must(cuda::kMemcpyHtoDAsync, memory.address(), host, bytes, nullptr);
    });
  }
  return copied && device.must(cuda::kCtxSynchronize) && device.must(cuda::kMemFreeHost, host);
}

void measure_peer_copy(const Device& from, const Device& to, Seconds budget) {
  const Session pair = from.session.for_gpu(to.ordinal);
  std::vector<std::uint32_t> sent(32 * kMib / sizeof(std::uint32_t));
  std::iota(sent.begin(), sent.end(), static_cast<std::uint32_t>(from.ordinal * 64 + to.ordinal));
  const std::size_t bytes = sent.size() * sizeof(std::uint32_t);
  const auto enter = [](const Device& device, const Device& peer) {
    int direct = 0;
    device.must(cuda::kCtxSetCurrent, device.context);
    device.session.call(cuda::kDeviceCanAccessPeer, &direct, device.handle, peer.handle);
    return direct != 0 && device.session.call(cuda::kCtxEnablePeerAccess, peer.context, 0U) == 0;
  };
  enter(to, from);
  const Buffer target(to, bytes);
  {
    pair.report("direct", enter(from, to) ? 1 : 0);
    const Buffer source(from, bytes);
    const auto copy = [&] {
      return from.must(cuda::kMemcpyPeer, target.address(), to.context, source.address(),
                       from.context, bytes) &&
             from.must(cuda::kCtxSynchronize);
    };
    if (source.address() == 0 || target.address() == 0 ||
        !from.must(cuda::kMemcpyHtoD, source.address(), sent.data(), bytes) ||
        !report_speed(pair, "mb_s", bytes, copy, budget))
      sent.clear();
  }
  // An IOMMU that is set up wrongly loses direct copies without an error.
  std::vector<std::uint32_t> received(sent.size());
  if (to.must(cuda::kCtxSetCurrent, to.context) && !sent.empty() &&
      to.must(cuda::kMemcpyDtoH, received.data(), target.address(), bytes))
    pair.report("right", received == sent ? 1 : 0);
}

}  // namespace cudoctor::probe::bench
