// A stand-in for nvcc.exe or cl.exe. It prints the files "stdout" and "stderr" of its own folder,
// then each argument that follows --echo, and ends as fake.conf says for "main".
#include <fcntl.h>
#include <io.h>

#include <fstream>
#include <iostream>

#include "tests/fake/settings.h"

int wmain(int count, wchar_t** arguments) {
  _setmode(1, _O_BINARY);
  if (std::ifstream text(fake::folder() / "stdout"); text) std::cout << text.rdbuf();
  if (std::ifstream text(fake::folder() / "stderr"); text) std::cerr << text.rdbuf();
  for (int index = 2; index < count && std::wstring(arguments[1]) == L"--echo"; ++index) {
    const std::u8string text = std::filesystem::path(arguments[index]).u8string();
    std::cout << '[' << std::string(text.begin(), text.end()) << "]\n";
  }
  std::cout.flush();
  return fake::enter("main");
}
