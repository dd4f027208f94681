#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

// Messages between two copies of one program, so plain data travels as its bytes. Any other struct
// lists its members in a specialisation of `Fields`.
namespace lockstep::oracle::wire {

template <typename T> struct Fields;

class Writer {
public:
  template <typename T> void put(const T &value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      bytes_.append(reinterpret_cast<const char *>(&value), sizeof value);
    } else if constexpr (std::is_same_v<T, std::string>) {
      put(value.size());
      bytes_ += value;
    } else if constexpr (requires { value.has_value(); }) {
      put(value.has_value());
      if (value) {
        put(*value);
      }
    } else if constexpr (requires { value.size(); }) {
      put(value.size());
      for (const auto &element : value) {
        put(element);
      }
    } else {
      std::apply([&](const auto &...field) { (put(field), ...); }, Fields<T>::of(value));
    }
  }

  std::string take() { return std::move(bytes_); }

private:
  std::string bytes_;
};

/// Never reads out of bounds, as miscompiled code may have written over the bytes.
class Reader {
public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <typename T> void get(T &value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      if (const std::string_view bytes = take(sizeof value); intact_) {
        std::memcpy(static_cast<void *>(&value), bytes.data(), sizeof value);
      }
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = take(next<size_t>());
    } else if constexpr (requires { value.has_value(); }) {
      if (next<uint8_t>() != 0) {
        get(value.emplace());
      }
    } else if constexpr (requires { value.size(); }) {
      for (auto left = next<size_t>(); left > 0 && intact_; --left) {
        get(value.emplace_back());
      }
    } else {
      std::apply([&](auto &...field) { (get(field), ...); }, Fields<T>::of(value));
    }
  }

  template <typename T> T next() {
    T value{};
    get(value);
    return value;
  }

  bool intact() const { return intact_; }
  bool atEnd() const { return rest_.empty(); }

private:
  std::string_view take(size_t size) {
    intact_ = intact_ && size <= rest_.size();
    const std::string_view taken = rest_.substr(0, intact_ ? size : rest_.size());
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
  bool intact_ = true;
};

template <typename... T> std::string encode(const T &...values) {
  Writer writer;
  (writer.put(values), ...);
  return writer.take();
}

/// The whole values that stand one after another in `bytes`.
template <typename T> std::vector<T> decodeAll(std::string_view bytes) {
  std::vector<T> values;
  for (Reader reader(bytes); !reader.atEnd();) {
    T value = reader.next<T>();
    if (reader.intact()) {
      values.push_back(std::move(value));
    }
  }
  return values;
}

} // namespace lockstep::oracle::wire
