#pragma once

#include <lockstep/result.h>

#include <llvm/ADT/StringRef.h>
#include <nlohmann/json.hpp>

#include <stdexcept>
#include <string>
#include <string_view>

// What the readers and writers of JSON share.
namespace lockstep::fuzz {

using Json = nlohmann::ordered_json;

inline std::string dump(const Json &json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

inline const Json::object_t &membersOf(const Json &json) {
  return json.get_ref<const Json::object_t &>();
}

/// `read` may throw for whatever it does not expect.
template <typename T> Result<T> parseWith(std::string_view text, T (*read)(const Json &)) {
  try {
    return read(Json::parse(text));
  } catch (const Json::exception &error) {
    // What comes before is the library's own name for the error.
    return fail(llvm::StringRef(error.what()).split("] ").second.str());
  } catch (const std::invalid_argument &error) {
    return fail(error.what());
  }
}

} // namespace lockstep::fuzz
