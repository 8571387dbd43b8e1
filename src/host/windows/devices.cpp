// Asks Plug and Play, since the registry also keeps the devices that have long been removed.
#include "src/host/windows/win32.h"

// These need windows.h first.
#include <cfgmgr32.h>
#include <setupapi.h>

#include <array>

namespace cudoctor::win32 {
namespace {

struct DeviceEntry {
  HDEVINFO set;
  SP_DEVINFO_DATA data{sizeof(SP_DEVINFO_DATA), {}, 0, 0};

  template <typename Buffer>
  bool read(DWORD property, Buffer& buffer, DWORD size = sizeof(Buffer)) {
    return ::SetupDiGetDeviceRegistryPropertyW(
               set, &data, property, nullptr, reinterpret_cast<BYTE*>(&buffer), size, nullptr) != 0;
  }

  Texts texts(DWORD property) {
    std::array<wchar_t, 4096> buffer{};
    Texts found;
    if (!read(property, buffer, sizeof buffer - 2 * sizeof(wchar_t))) return found;
    for (const wchar_t* text = buffer.data(); *text != 0; text += wcslen(text) + 1)
      found.push_back(narrow(text));
    return found;
  }

  std::string text(DWORD property) { return join(texts(property), " "); }

  std::optional<std::int64_t> number(DWORD property) {
    DWORD value = 0;
    return read(property, value) ? std::optional<std::int64_t>(value) : std::nullopt;
  }
};

PnpDevice describe(DeviceEntry& entry) {
  PnpDevice device;
  std::array<wchar_t, MAX_DEVICE_ID_LEN + 1> instance{};
  ::SetupDiGetDeviceInstanceIdW(entry.set, &entry.data, instance.data(), MAX_DEVICE_ID_LEN,
                                nullptr);
  device.instance = narrow(instance.data());
  device.ids = entry.texts(SPDRP_HARDWAREID);
  for (std::string& id : entry.texts(SPDRP_COMPATIBLEIDS)) device.ids.push_back(std::move(id));
  device.class_guid = lowercase(entry.text(SPDRP_CLASSGUID));
  device.name = entry.text(SPDRP_FRIENDLYNAME);
  if (device.name.empty()) device.name = entry.text(SPDRP_DEVICEDESC);
  device.service = entry.text(SPDRP_SERVICE);
  device.driver_key = entry.text(SPDRP_DRIVER);
  device.bus = entry.number(SPDRP_BUSNUMBER);
  device.address = entry.number(SPDRP_ADDRESS);
  ULONG status = 0;
  ULONG problem = 0;
  if (::CM_Get_DevNode_Status(&status, &problem, entry.data.DevInst, 0) == CR_SUCCESS &&
      (status & DN_HAS_PROBLEM) != 0)
    device.problem = problem;
  return device;
}

}  // namespace

std::optional<std::vector<PnpDevice>> present_devices() {
  DeviceEntry entry{
      ::SetupDiGetClassDevsW(nullptr, nullptr, nullptr, DIGCF_ALLCLASSES | DIGCF_PRESENT)};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the macro is Windows' own.
  if (entry.set == INVALID_HANDLE_VALUE) return std::nullopt;
  std::vector<PnpDevice> devices;
  for (DWORD index = 0; ::SetupDiEnumDeviceInfo(entry.set, index, &entry.data) != 0; ++index)
    devices.push_back(describe(entry));
  ::SetupDiDestroyDeviceInfoList(entry.set);
  return devices;
}

}  // namespace cudoctor::win32
