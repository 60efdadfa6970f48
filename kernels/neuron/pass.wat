;; One pass over `count` vectors of cells. It returns whether its body raised a flag in any lane.
(func ${{name}} (export "{{name}}") (param $vector i32) (param $count i32) (param $step i32) (param $row i32) (result i32)
  (local $cell i32) (local $values i32) (local $last i32) (local $flags v128)
  {{locals}}
  (local.set $cell (i32.add (global.get $state) (i32.mul (local.get $vector) (i32.const {{stateBytes}}))))
  (local.set $values (i32.add (global.get $varying) (i32.mul (local.get $vector) (i32.const {{varyingBytes}}))))
  (local.set $last (i32.add (local.get $vector) (local.get $count)))

  ;; What all lanes share is worked out once.
  {{shared}}

  (loop $vectors
    {{body}}
    (local.set $cell (i32.add (local.get $cell) (i32.const {{stateBytes}})))
    (local.set $values (i32.add (local.get $values) (i32.const {{varyingBytes}})))
    (local.set $vector (i32.add (local.get $vector) (i32.const 1)))
    (br_if $vectors (i32.ne (local.get $vector) (local.get $last))))
  (v128.any_true (local.get $flags)))
