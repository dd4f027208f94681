; rejected: own stack
; run: @f()
define dereferenceable(4) ptr @place() {
  %p = alloca i32
  ret ptr %p
}

define i32 @f() {
  %p = call ptr @place()
  ret i32 0
}
