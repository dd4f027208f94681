#include "backend/jit/symbol_table.h"

#include <algorithm>

namespace lockstep::jit {

SymbolTable::SymbolTable(std::span<Symbol> symbols) : count_(symbols.size()) {
  std::ranges::sort(symbols, {}, &Symbol::name);
  size_t nameBytes = 0;
  for (const Symbol &symbol : symbols) {
    nameBytes += symbol.name.size();
  }
  entries_ = std::make_unique_for_overwrite<Entry[]>(count_ + nameBytes / sizeof(Entry) + 1);
  char *const names = reinterpret_cast<char *>(&entries_[count_]);
  char *end = names;
  for (size_t index = 0; index < count_; ++index) {
    const auto &[name, instructions] = symbols[index];
    end = std::ranges::copy(name, end).out;
    entries_[index] = {instructions.data(), static_cast<uint32_t>(instructions.size()),
                       static_cast<uint32_t>(end - names)};
  }
}

std::string_view SymbolTable::nameOf(const Entry &entry) const {
  const char *names = reinterpret_cast<const char *>(&entries_[count_]);
  const uint32_t start = &entry == entries_.get() ? 0 : (&entry - 1)->nameEnd;
  return {names + start, names + entry.nameEnd};
}

std::span<uint8_t> SymbolTable::find(std::string_view name) const {
  const std::span<const Entry> entries(entries_.get(), count_);
  const auto found =
      std::ranges::lower_bound(entries, name, {}, [&](const Entry &each) { return nameOf(each); });
  if (found == entries.end() || nameOf(*found) != name) {
    return {};
  }
  return {found->address, found->size};
}

} // namespace lockstep::jit
