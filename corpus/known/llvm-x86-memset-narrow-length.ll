; lockstep 1
; language: llvm
; A length of fewer than 32 bits is not extended for memset, memcpy or memmove.
; known: llvm:O2
; versions: 22
; fails: run-crash
; blame: codegen (dag)
; cause: a narrow length is not extended
; run: @f(0), nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g0 = dso_local global [1 x i64] zeroinitializer, align 16

define dso_local void @f(i8 %0) {
  call void @llvm.memset.p0.i8(ptr @g0, i8 0, i8 %0, i1 false)
  ret void
}

declare void @llvm.memset.p0.i8(ptr writeonly captures(none), i8, i8, i1 immarg) #0

attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: write) }
