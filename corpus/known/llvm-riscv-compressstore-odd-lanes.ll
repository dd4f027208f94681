; lockstep 1
; language: llvm
; A compressing store of three lanes becomes a plain masked store.
; known: llvm-22:O2,target=riscv32,attr=+v
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; run: @f(<1, 1, 1>, <0, 0, 1>, @wide20), @wide20 = 1, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@wide20 = dso_local global [2 x i8] zeroinitializer, align 16

define dso_local void @f(<3 x i8> %0, <3 x i1> %1, ptr %2) {
  call void @llvm.masked.compressstore.v3i8(<3 x i8> %0, ptr %2, <3 x i1> %1)
  ret void
}

declare void @llvm.masked.compressstore.v3i8(<3 x i8>, ptr captures(none), <3 x i1>) #0

attributes #0 = { nocallback nofree nosync nounwind willreturn memory(argmem: write) }
