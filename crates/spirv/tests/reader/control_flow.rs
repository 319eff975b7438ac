use crate::{assert_gives, count, for_machine, shader};
use wavesmith_ir::Op;

/// Two phis that swap, a value and a pointer that are used after their loop.
pub const LOOP: &str = "Branch %header
    %header = Label
    %n = Phi %u32 %0 %entry %next %latch; %a = Phi %u32 %1 %entry %b %latch; %b = Phi %u32 %2 %entry %a %latch
    %tens = IMul %u32 %a %10; %slot = AccessChain %word* %data %0 %n; %more = ULessThan %bool %n %i
    LoopMerge %done %latch 0; BranchConditional %more %latch %done
    %latch = Label; %next = IAdd %u32 %n %1; Branch %header
    %done = Label; %sum = IAdd %u32 %tens %b; Store %slot %sum; Return";

/// 1 falls into the default, which may break or fall into 2; 3 and 4 share a case; 5 goes straight to the merge.
pub const SWITCH: &str = "SelectionMerge %merge 0; Switch %i %default 2 %two 1 %one 3 %pair 4 %pair 5 %merge
    %one = Label; Branch %default
    %default = Label; %x = Phi %u32 %100 %one %i %entry
    %is_six = IEqual %bool %i %6; BranchConditional %is_six %merge %two
    %two = Label; %y = Phi %u32 %x %default %10 %entry; %z = IAdd %u32 %y %y; Branch %merge
    %pair = Label; Branch %merge
    %merge = Label; %r = Phi %u32 %z %two %9 %pair %8 %entry %1 %default; Store %out %r; Return";

/// Counts through a pointer and a private variable, and returns from inside its loop.
pub const CALLEE: &str = "%private* = TypePointer Private %u32; %calls = Variable %private* Private %0
    %signature = TypeFunction %u32 %local* %u32
    %advance = Function %u32 0 %signature; %counter = FunctionParameter %local*; %limit = FunctionParameter %u32
    %start = Label; %before = Load %u32 %calls; %after = IAdd %u32 %before %100; Store %calls %after; Branch %again
    %again = Label; LoopMerge %never %step 0; Branch %test
    %test = Label; %now = Load %u32 %counter; %enough = UGreaterThanEqual %bool %now %limit
    SelectionMerge %on 0; BranchConditional %enough %leave %on
    %leave = Label; ReturnValue %now
    %on = Label; Branch %step
    %step = Label; %bigger = IAdd %u32 %now %3; Store %counter %bigger; Branch %again
    %never = Label; Unreachable
    FunctionEnd";

pub const CALLER: &str = "%v = Variable %local* Function %0; Branch %header
    %header = Label; %n = Phi %u32 %0 %entry %next %header
    %goal = IMul %u32 %n %i; %got = FunctionCall %u32 %advance %v %goal
    %next = IAdd %u32 %n %1; %more = ULessThan %bool %next %3
    LoopMerge %done %header 0; BranchConditional %more %header %done
    %done = Label; %total = Load %u32 %calls; %sum = IAdd %u32 %total %got; Store %out %sum; Return";

#[test]
fn values_and_pointers_outlive_their_loop() {
    assert_gives(&shader("", LOOP), [12, 21, 12, 21, 12, 21, 12, 21]);
}

#[test]
fn cases_fall_through_with_their_phis() {
    assert_gives(&shader("", SWITCH), [0, 200, 20, 9, 9, 8, 1, 14]);
}

#[test]
fn a_loop_carries_what_its_callees_store() {
    assert_gives(&shader(CALLEE, CALLER), [300, 303, 306, 306, 309, 312, 312, 315]);
}

#[test]
fn a_switch_compares_all_64_bits() {
    let body = "%wide = UConvert %u64 %i; SelectionMerge %merge 0; Switch %wide %merge 2 1 %never 3 0 %three
        %never = Label; Store %out %1; Branch %merge
        %three = Label; Store %out %7; Branch %merge
        %merge = Label; Return";
    assert_gives(&shader("%u64 = TypeInt 64 0", body), [0, 0, 0, 7, 0, 0, 0, 0]);
}

#[test]
fn a_value_from_one_arm_is_usable_when_the_other_returns() {
    let body = "%small = ULessThan %bool %i %3; SelectionMerge %merge 0; BranchConditional %small %work %other
        %work = Label; %x = IAdd %u32 %i %5; Branch %merge
        %other = Label; %odd = IEqual %bool %i %5; BranchConditional %odd %quit %also_quit
        %quit = Label; Store %out %1; Return
        %also_quit = Label; Return
        %merge = Label; Store %out %x; Return";
    assert_gives(&shader("", body), [5, 6, 7, 0, 0, 1, 0, 0]);
}

#[test]
fn only_what_is_live_is_carried_and_merged() {
    let body =
        "%n = Variable %local* Function; %temporary = Variable %local* Function; %fixed = Variable %local* Function
        Store %n %0; Store %fixed %i; Branch %header
        %header = Label; %now = Load %u32 %n; %limit = Load %u32 %fixed; %more = ULessThan %bool %now %limit
        LoopMerge %done %latch 0; BranchConditional %more %latch %done
        %latch = Label; Store %temporary %now; %copy = Load %u32 %temporary; Store %out %copy
        %next = IAdd %u32 %copy %1; Store %n %next; Branch %header
        %done = Label; Return";
    let (words, module) = (shader("", body), for_machine(&shader("", body)));
    assert_gives(&words, [0, 0, 1, 2, 3, 4, 5, 6]);
    assert_eq!([Op::Param, Op::Result, Op::Block].map(|op| count(&module, op)), [1, 0, 0]);
}

#[test]
fn a_variable_keeps_its_value_from_one_iteration_to_the_next() {
    let body = "%kept = Variable %local* Function; Branch %header
        %header = Label; %n = Phi %u32 %0 %entry %next %latch; LoopMerge %done %latch 0; Branch %body
        %body = Label; %first = IEqual %bool %n %0; SelectionMerge %latch_entry 0; BranchConditional %first %set %use
        %set = Label; Store %kept %i; Branch %latch_entry
        %use = Label; %old = Load %u32 %kept; Store %out %old; Branch %latch_entry
        %latch_entry = Label; Branch %latch
        %latch = Label; %next = IAdd %u32 %n %1; %more = ULessThan %bool %next %3; BranchConditional %more %header %done
        %done = Label; Return";
    assert_gives(&shader("", body), [0, 1, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn a_loop_may_merge_into_the_continue_target_of_another() {
    let body = "Branch %outer
        %outer = Label; %n = Phi %u32 %0 %entry %m %latch; LoopMerge %done %latch 0; Branch %inner
        %inner = Label; %k = Phi %u32 %n %outer %next %inner; %next = IAdd %u32 %k %2; %more = ULessThan %bool %next %i
        LoopMerge %latch %inner 0; BranchConditional %more %inner %latch
        %latch = Label; %m = Phi %u32 %next %inner; %again = ULessThan %bool %m %5; BranchConditional %again %outer %done
        %done = Label; Store %out %m; Return";
    assert_gives(&shader("", body), [6, 6, 6, 6, 6, 6, 6, 8]);
}

#[test]
fn a_constant_condition_leaves_one_arm_and_no_loop() {
    let body = "Branch %header
        %header = Label; LoopMerge %done %latch 0; Branch %body
        %body = Label; SelectionMerge %merge 0; BranchConditional %false %dead %merge
        %dead = Label; EmitVertex; Branch %merge
        %merge = Label; Store %out %4; Branch %latch
        %latch = Label; BranchConditional %false %header %done
        %done = Label; Return";
    assert_gives(&shader("", body), [4; 8]);
    assert_eq!([Op::Loop, Op::If].map(|op| count(&for_machine(&shader("", body)), op)), [0, 0]);
}

#[test]
fn a_wide_switch_is_not_deep() {
    let labels: String = (0..2000).map(|case| format!("{case} %case{case} ")).collect();
    let cases: String =
        (0..2000).map(|case| format!("%case{case} = Label; Store %out %{}; Branch %merge\n", case % 3)).collect();
    let body = format!("SelectionMerge %merge 0; Switch %i %merge {labels}\n{cases} %merge = Label; Return");
    assert_eq!(crate::interpret(&for_machine(&shader("", &body))), [0, 1, 2, 0, 1, 2, 0, 1]);
}
