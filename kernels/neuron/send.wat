  ;; Adds a spike to the rings of its targets. src/engine/neuron/post.ts lays out the tables, in words.
  (import "host" "circuit" (global $circuit i32))
  (import "host" "rings" (global $rings i32))
  (import "host" "routes" (global $routes i32))
  (import "host" "routeCount" (global $routeCount i32))
  (import "host" "lanes" (global $lanes i32))
  (import "host" "cells" (global $cells i32))
  (import "host" "compartments" (global $compartments i32))
  ;; Other threads add to the same rings.
  (import "host" "contended" (global $contended i32))

  (func $addressOf (param $word i32) (result i32)
    (select (i32.add (global.get $circuit) (i32.shl (local.get $word) (i32.const 2))) (i32.const 0) (local.get $word)))

  (func $send (param $lane i32) (param $step i32) (param $part f64)
    (local $cell i32) (local $route i32) (local $end i32)
    (if (i32.ge_u (local.get $lane) (global.get $lanes)) (then (return)))
    (local.set $cell (i32.div_u (local.get $lane) (global.get $compartments)))
    (local.set $end (i32.mul (global.get $routeCount) (i32.const {{routeBytes}})))
    (local.set $route
      (i32.add (call $addressOf (global.get $routes))
        (i32.mul (i32.div_u (local.get $cell) (global.get $cells)) (local.get $end))))
    (local.set $end (i32.add (local.get $route) (local.get $end)))
    (loop $routes
      (call $follow (local.get $route) (i32.rem_u (local.get $cell) (global.get $cells)) (local.get $step) (local.get $part))
      (local.set $route (i32.add (local.get $route) (i32.const {{routeBytes}})))
      (br_if $routes (i32.ne (local.get $route) (local.get $end)))))

  ;; A connection's strength is split between the two steps around its arrival. With no delay, all goes to the later.
  (func $follow (param $route i32) (param $cell i32) (param $step i32) (param $part f64)
    (local $i i32) (local $end i32) (local $targets i32) (local $strengths i32) (local $delays i32) (local $delay i32)
    (local $unit f32) (local $ring i32) (local $rows i32) (local $pitch i32) (local $row i32) (local $known i32)
    (local $early i32) (local $late i32) (local $earlyRow i32) (local $lateRow i32) (local $target i32) (local $at i32)
    (local.set $at (i32.add (call $addressOf (i32.load (local.get $route))) (i32.shl (local.get $cell) (i32.const 2))))
    (local.set $i (i32.shl (i32.load (local.get $at)) (i32.const 2)))
    (local.set $end (i32.shl (i32.load offset=4 (local.get $at)) (i32.const 2)))
    (local.set $targets (call $addressOf (i32.load offset=4 (local.get $route))))
    (local.set $strengths (call $addressOf (i32.load offset=8 (local.get $route))))
    (local.set $delays (call $addressOf (i32.load offset=12 (local.get $route))))
    (local.set $delay (i32.load offset=16 (local.get $route)))
    (local.set $unit (f32.load offset=20 (local.get $route)))
    (local.set $ring (i32.add (global.get $rings) (i32.shl (i32.load offset=24 (local.get $route)) (i32.const 2))))
    (local.set $rows (i32.load offset=28 (local.get $route)))
    (local.set $pitch (i32.shl (i32.load offset=32 (local.get $route)) (i32.const 2)))
    (loop $connections
      (if (i32.eq (local.get $i) (local.get $end)) (then (return)))
      (if (i32.eqz (local.get $known))
        (then
          (local.set $known (i32.eqz (i32.or (local.get $strengths) (local.get $delays))))
          (if (local.get $delays) (then (local.set $delay (i32.load (i32.add (local.get $delays) (local.get $i))))))
          (local.set $early
            (i32.trunc_f32_s (f32.nearest (f32.mul (local.get $unit)
              (if (result f32) (local.get $strengths)
                (then (f32.load (i32.add (local.get $strengths) (local.get $i))))
                (else (f32.const 1)))))))
          (local.set $late
            (select
              (i32.trunc_f64_s (f64.mul (f64.convert_i32_s (local.get $early)) (local.get $part)))
              (local.get $early)
              (local.get $delay)))
          (local.set $early (i32.sub (local.get $early) (local.get $late)))
          (local.set $row (i32.rem_u (i32.add (local.get $step) (local.get $delay)) (local.get $rows)))
          (local.set $earlyRow (i32.add (local.get $ring) (i32.mul (local.get $row) (local.get $pitch))))
          (local.set $lateRow
            (select (local.get $ring) (i32.add (local.get $earlyRow) (local.get $pitch))
              (i32.eq (i32.add (local.get $row) (i32.const 1)) (local.get $rows))))))
      (local.set $target (i32.shl (i32.load (i32.add (local.get $targets) (local.get $i))) (i32.const 2)))
      (if (global.get $contended)
        (then
          (drop (i32.atomic.rmw.add (i32.add (local.get $lateRow) (local.get $target)) (local.get $late)))
          (if (local.get $early)
            (then (drop (i32.atomic.rmw.add (i32.add (local.get $earlyRow) (local.get $target)) (local.get $early))))))
        (else
          (local.set $at (i32.add (local.get $lateRow) (local.get $target)))
          (i32.store (local.get $at) (i32.add (i32.load (local.get $at)) (local.get $late)))
          (local.set $at (i32.add (local.get $earlyRow) (local.get $target)))
          (i32.store (local.get $at) (i32.add (i32.load (local.get $at)) (local.get $early)))))
      (local.set $i (i32.add (local.get $i) (i32.const 4)))
      (br $connections)))
