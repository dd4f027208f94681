; rejected: invariant
; promise: call ptr @llvm.invariant.start.p0(i64 4, ptr @g)
; run: @f(@g)
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define void @f(ptr %p) {
  call ptr @llvm.invariant.start.p0(i64 4, ptr @g)
  store i32 9, ptr %p
  ret void
}
