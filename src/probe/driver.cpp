#include <array>
#include <iostream>
#include <thread>

#include "src/probe/cuda_api.h"
#include "src/probe/probes.h"
#include "src/probe/protocol.h"

namespace cudoctor::probe {
namespace {

std::string uuid_text(const std::array<unsigned char, 16>& bytes) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string text;
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    if (index == 4 || index == 6 || index == 8 || index == 10) text += '-';
    text += {kHex[bytes[index] >> 4U], kHex[bytes[index] & 15U]};
  }
  return text;
}

void report_identity(const Session& gpu, int device) {
  if (std::array<char, 256> name{}; gpu.call(cuda::kDeviceGetName, name.data(), 255, device) == 0) {
    gpu.report("name", name.data());
  }
  std::array<unsigned char, 16> card{};
  if (gpu.call(cuda::kDeviceGetUuid, card.data(), device) == 0) {
    std::array<unsigned char, 16> instance{};
    const bool partition =
        gpu.call(cuda::kDeviceGetInstanceUuid, instance.data(), device) == 0 && instance != card;
    gpu.report("uuid", partition ? "MIG-" + uuid_text(instance) : "GPU-" + uuid_text(card));
  }
}

void report_properties(const Session& gpu, int ordinal, int count) {
  int device = 0;
  if (gpu.call(cuda::kDeviceGet, &device, ordinal) != 0) return;
  report_identity(gpu, device);
  if (std::size_t bytes = 0; gpu.call(cuda::kDeviceTotalMem, &bytes, device) == 0) {
    gpu.report("memory_bytes", static_cast<std::int64_t>(bytes));
  }
  const auto report_attribute = [&](const Attribute& attribute) {
    if (int value = 0; gpu.call(cuda::kDeviceGetAttribute, &value, attribute.number, device) == 0) {
      gpu.report(attribute.name, value);
    }
  };
  for (const Attribute& attribute : kAttributes) report_attribute(attribute);
  for (const Attribute& attribute : kRareAttributes) report_attribute(attribute);

  Texts peers;
  for (int other = 0; other < count; ++other) {
    int reachable = 0;
    if (other != ordinal) gpu.call(cuda::kDeviceCanAccessPeer, &reachable, device, other);
    if (reachable != 0) peers.push_back(std::to_string(other));
  }
  gpu.report("peers", join(peers, " "));
}

// One thread a GPU, so that one that hangs does not hide the others.
void prove_requested_gpus(const Session& driver) {
  write_output(kPrompt);
  std::vector<std::jthread> threads;
  for (int ordinal = 0; std::cin >> ordinal;) {
    threads.emplace_back(prove_kernel, driver.for_gpu(ordinal), ordinal);
  }
}

}  // namespace

void probe_driver(const std::string& library) {
  const Session driver(Texts{library});
  if (!driver.loaded()) return;
  if (int version = 0; driver.call(cuda::kDriverGetVersion, &version) == 0) {
    driver.report("version", version);
  }
  int count = 0;
  int error = driver.call(cuda::kInit, 0);
  if (error == 0) error = driver.call(cuda::kDeviceGetCount, &count);
  driver.report("init_error", error);
  if (error != 0) return;

  driver.report("count", count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    report_properties(driver.for_gpu(ordinal), ordinal, count);
  }
  prove_requested_gpus(driver);
}

}  // namespace cudoctor::probe
