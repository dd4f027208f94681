; lockstep 1
; language: llvm
; As llvm-x86-frexp-v2f64-exponents, on sixteen halves.
; known: llvm:O3,cpu=x86-64-v3
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; cause: the exponents of a vector frexp
; run: @packed.2(<1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0>, @results.2), @results.2 = 1, @results.2+4 = 1, @results.2+8 = 1, @results.2+12 = 1, @results.2+16 = 1, @results.2+20 = 1, @results.2+24 = 1, @results.2+28 = 1, @results.2+32 = 1, @results.2+36 = 1, @results.2+40 = 1, @results.2+44 = 1, @results.2+48 = 1, @results.2+52 = 1, @results.2+56 = 1, @results.2+60 = 1, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@results.2 = dso_local global [64 x i8] zeroinitializer, align 16

define dso_local void @packed.2(<16 x half> %0, ptr %1) {
  %3 = call { <16 x half>, <16 x i32> } @llvm.frexp.v16f16.v16i32(<16 x half> %0)
  %4 = extractvalue { <16 x half>, <16 x i32> } %3, 1
  store <16 x i32> %4, ptr %1, align 16
  ret void
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare { <16 x half>, <16 x i32> } @llvm.frexp.v16f16.v16i32(<16 x half>) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
