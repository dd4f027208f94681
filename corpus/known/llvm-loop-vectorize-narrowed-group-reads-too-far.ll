; lockstep 1
; language: llvm
; The loop is cut down to one record in each trip, and one load still reads eight.
; known: llvm:O3,cpu=x86-64-v3,interpret
; versions: 22
; fails: wrong-code
; blame: loop-vectorize
; run: @f0(-4), @g0+36 = 17, @g0+68 = 6, @g0+84 = [3, -31], nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g0 = dso_local global [360 x i32] zeroinitializer, align 16
@g1 = dso_local global [361 x i32] [i32 0, i32 17, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 6, i32 0, i32 0, i32 0, i32 3, i32 -31, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0], align 16
@wide14 = dso_local global i32 0, align 16

define dso_local void @f0(i16 %0) {
  br label %2

2:                                                ; preds = %2, %1
  %3 = phi i16 [ %0, %1 ], [ %55, %2 ]
  %4 = phi i64 [ 0, %1 ], [ %54, %2 ]
  %5 = shl i64 %4, 3
  %6 = getelementptr { i16, i16 }, ptr getelementptr (i8, ptr @g0, i64 36), i64 %5, i32 0
  %7 = getelementptr [0 x { i32 }], ptr getelementptr (i8, ptr @g0, i64 36), i64 0, i64 %5
  %8 = getelementptr [4 x i8], ptr getelementptr (i8, ptr @g1, i64 4), i64 %5
  %9 = load i32, ptr %7, align 4
  %10 = load i32, ptr %8, align 4
  %11 = or i32 %9, %10
  %12 = getelementptr { i16, i16, i8 }, ptr %7, i32 0, i32 2
  %13 = load i32, ptr %12, align 4
  %14 = getelementptr [4 x i8], ptr %8, i64 1
  %15 = load i32, ptr %14, align 4
  store i32 %15, ptr @wide14, align 16
  %16 = or i32 %13, %15
  %17 = getelementptr { i8, i8, i16, i8, i8, i16, i8 }, ptr %7, i32 0, i32 6
  %18 = load i32, ptr %17, align 4
  %19 = getelementptr { i32, i32, i8 }, ptr %8, i32 0, i32 2
  %20 = load i32, ptr %19, align 4
  %21 = or i32 %18, %20
  %22 = getelementptr { i32, i16, i16, i32, i8 }, ptr %7, i32 0, i32 4
  %23 = load i32, ptr %22, align 4
  %24 = getelementptr { i8, i8, i16, i16, i16, i32, i8 }, ptr %8, i32 0, i32 6
  %25 = load i32, ptr %24, align 4
  %26 = or i32 %23, %25
  %27 = getelementptr { i64, i32, i8, i8, i16, i8 }, ptr %7, i32 0, i32 5
  %28 = load i32, ptr %27, align 4
  %29 = getelementptr { i32, i8, i8, i16, i8, i8, [6 x i8], i8 }, ptr %8, i32 0, i32 7
  %30 = load i32, ptr %29, align 4
  %31 = or i32 %28, %30
  %32 = getelementptr { i16, i16, i32, i8, i8, i16, [8 x i8], i8 }, ptr %7, i32 0, i32 7
  %33 = load i32, ptr %32, align 4
  %34 = getelementptr { i32, i32, i16, i8, i8, i32, [4 x i8], i8 }, ptr %8, i32 0, i32 7
  %35 = load i32, ptr %34, align 4
  %36 = or i32 %33, %35
  %37 = getelementptr { i64, i32, i32, i16, i16, i32, i8 }, ptr %7, i32 0, i32 6
  %38 = load i32, ptr %37, align 4
  %39 = getelementptr [4 x i8], ptr %8, i64 6
  %40 = load i32, ptr %39, align 4
  %41 = or i32 %38, %40
  %42 = getelementptr { i32, i32, i32, i8, i8, i16, [12 x i8], i8 }, ptr %7, i32 0, i32 7
  %43 = load i32, ptr %42, align 4
  %44 = getelementptr { i16, i16, i32, i16, i16, i8, [15 x i8], i8 }, ptr %8, i32 0, i32 7
  %45 = load i32, ptr %44, align 4
  %46 = or i32 %43, %45
  store i32 %11, ptr %6, align 4
  %47 = getelementptr [4 x i8], ptr %6, i64 1
  store i32 %16, ptr %47, align 4
  %48 = getelementptr { i8, i8, i16, i8, i8, i16, i8 }, ptr %6, i32 0, i32 6
  store i32 %21, ptr %48, align 4
  %49 = getelementptr [4 x i8], ptr %6, i64 3
  store i32 %26, ptr %49, align 4
  %50 = getelementptr { i64, i8, i8, i16, i32, i8 }, ptr %6, i32 0, i32 5
  store i32 %31, ptr %50, align 4
  %51 = getelementptr { i32, i16, i16, i32, i16, i16, [4 x i8], i8 }, ptr %6, i32 0, i32 7
  store i32 %36, ptr %51, align 4
  %52 = getelementptr { i32, i8, i8, i8, i8, i32, [12 x i8], i8 }, ptr %6, i32 0, i32 7
  store i32 %41, ptr %52, align 4
  %53 = getelementptr [4 x i8], ptr %6, i64 7
  store i32 %46, ptr %53, align 4
  %54 = add i64 %4, 1
  %55 = add i16 %3, 1
  %56 = icmp eq i16 %55, 36
  br i1 %56, label %57, label %2

57:                                               ; preds = %2
  ret void
}
