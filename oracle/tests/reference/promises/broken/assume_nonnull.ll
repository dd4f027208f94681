; rejected: nonnull
; promise: ["nonnull"(ptr %p)]
; run: @f(null)
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define i8 @f(ptr %p) {
  call void @llvm.assume(i1 true) ["nonnull"(ptr %p)]
  ret i8 7
}
