#pragma once

namespace lockstep::oracle {

/// The base of what is used only through a pointer, and so is neither copied nor moved.
class Interface {
public:
  Interface() = default;
  Interface(const Interface &) = delete;
  Interface(Interface &&) = delete;
  Interface &operator=(const Interface &) = delete;
  Interface &operator=(Interface &&) = delete;
  virtual ~Interface() = default;
};

} // namespace lockstep::oracle
