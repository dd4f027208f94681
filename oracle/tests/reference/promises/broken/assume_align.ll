; rejected: align
; promise: ["align"(ptr %p, i64 8, i64 4)]
; run: @f(@g+8)
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define i8 @f(ptr %p) {
  call void @llvm.assume(i1 true) ["align"(ptr %p, i64 8, i64 4)]
  ret i8 7
}
