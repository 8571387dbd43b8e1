// Checks the built-in rules during the build, and writes them packed into the C++ file that it is
// given.
#include <fstream>
#include <iostream>

#include "src/book/book.h"
#include "src/book/pack.h"

namespace {

void write_function(std::ostream& file, const char* name, const std::string& bytes) {
  file << "std::string_view cudoctor::" << name << "() {\n  return {\"" << std::oct;
  for (const char byte : bytes) file << '\\' << unsigned{static_cast<unsigned char>(byte)};
  file << "\", " << std::dec << bytes.size() << "};\n}\n";
}

}  // namespace

int main(int count, char** arguments) {
  using namespace cudoctor;
  try {
    const std::string rules = pack(rulebook_from_source());
    const std::string tables = pack(tables_from_source());
    std::ofstream file(count == 2 ? arguments[1] : "");
    file << "#include \"src/packed/bytes.h\"\n";
    write_function(file, "packed_rulebook", rules);
    write_function(file, "packed_tables", tables);
    if (file.flush()) return 0;
    std::cerr << "usage: pack_rules WRITABLE_FILE\n";
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
  }
  return 1;
}
