//! The expected marks are worked out by hand from the default marking.

use acnet_car::{Car, Tools, performance};
use acnet_control::Dice;
use acnet_lab::{Case, Examiner, Marking, Outcome, Setting, Weather, afflict, parse_fault};
use acnet_model::Command;
use acnet_model::service::Job;
use acnet_sim::Sim;
use acnet_vehicle::Vehicle;

use crate::{setting, trial};

struct Student<'a> {
    setting: &'a Setting,
    case: Case,
    car: Sim,
    examiner: Examiner,
}

impl<'a> Student<'a> {
    fn given(setting: &'a Setting, fault: &str) -> Student<'a> {
        let card = trial(setting, fault).unwrap();
        Student { setting, case: card.case, examiner: Examiner::new(&card.arrival), car: card.arrival }
    }

    /// Steps are parted by commas: `test`, `wait MINUTES`, `name=value`, or a job as `acnet service` takes it.
    fn does(&mut self, steps: &str) -> &mut Self {
        for step in steps.split(", ") {
            match (step.split_once('='), step.split_once(' ').unwrap_or((step, ""))) {
                (Some(pair), _) => self.applies(&acnet_catalog::setting([pair]).unwrap(), 1),
                (_, ("test", _)) => self.applies(&performance::set_up(), 603),
                (_, ("wait", minutes)) => self.waits(60 * minutes.parse::<u64>().unwrap()),
                (_, ("charge", grams)) => {
                    self.orders(Job::new("charge", None, Some(grams).filter(|it| !it.is_empty())).unwrap())
                }
                (_, (action, part)) => {
                    self.orders(Job::new(action, Some(part).filter(|it| !it.is_empty()), None).unwrap())
                }
            }
        }
        self
    }

    fn orders(&mut self, job: Job) {
        self.examiner.note_order(job);
        self.applies(&Command::Service(job), job.duration(&self.setting.vehicle).0 / 1000 + 1);
    }

    fn applies(&mut self, command: &Command, then_s: u64) {
        self.car.apply(command).unwrap();
        self.examiner.look(&self.car, self.setting);
        self.waits(then_s);
    }

    fn waits(&mut self, seconds: u64) {
        for _ in 0..seconds {
            self.car.fast_forward(Examiner::PERIOD).unwrap();
            self.examiner.look(&self.car, self.setting);
        }
    }

    fn outcome(&self) -> Outcome {
        self.examiner.outcome(&self.car, &self.setting.vehicle)
    }

    /// For the repair, the proof, parts, time and refrigerant; and in all.
    fn points(&self) -> (Vec<i64>, u32) {
        let mark = Marking::default().mark(&self.outcome(), std::slice::from_ref(&self.case));
        (mark.lines.iter().map(|line| line.points).collect(), mark.points)
    }
}

#[test]
fn each_line_of_the_mark_follows_what_was_done() {
    let rogue = setting("rogue-2015", Tools::ALL);
    let (relay, short, valve) =
        ("ipdm ac-relay-open", "ipdm clutch-wire-shorted", "plant expansion-valve-shut");
    for (fault, steps, lines, points) in [
        (relay, "test", [0, 0, 0, 0, 0], 0),
        (relay, "test, replace ac-relay", [80, 0, 0, 0, 0], 80),
        (relay, "test, replace ac-relay, wait 9", [80, 0, 0, 0, 0], 80),
        (relay, "replace ac-relay, test, panel.fan=2, driver.ignition=off", [80, 20, 0, 0, 0], 100),
        (relay, "replace ac-fuse, replace ac-relay, replace ac-relay, test", [80, 20, -30, 0, 0], 70),
        (relay, "replace ac-relay, test, replace cabin-filter", [80, 0, -15, 0, 0], 65),
        (relay, "replace ac-fuse", [0, 0, -15, 0, 0], 0),
        // 87 minutes, of 45 + 2 + 10.
        (relay, "wait 75, replace ac-relay, test", [80, 20, 0, -6, 0], 94),
        (relay, "workshop.clutch_jumper=true, test, workshop.clutch_jumper=false", [0, 0, 0, 0, 0], 0),
        (relay, "replace ac-relay, test, workshop.unplugged=ambient-sensor", [0, 0, 0, 0, 0], 0),
        (
            relay,
            "replace ac-relay, workshop.clutch_jumper=true, test, workshop.clutch_jumper=false",
            [80, 0, 0, 0, 0],
            80,
        ),
        (relay, "replace ipdm, test", [80, 20, 0, 0, 0], 100),
        ("ipdm ac-fuse-blown", "replace ipdm, test", [80, 20, -15, 0, 0], 85),
        (short, "mend clutch-wire, replace ac-fuse, test", [80, 20, 0, 0, 0], 100),
        (short, "replace ac-fuse, test, mend clutch-wire, replace ac-fuse, test", [80, 20, -15, 0, 0], 85),
        (short, "replace ac-fuse, test", [0, 0, -15, 0, 0], 0),
        (valve, "recover, replace expansion-valve, evacuate, charge, test", [80, 20, 0, 0, 0], 100),
        // The Rogue's manual gives a charge of 550 g.
        (valve, "replace expansion-valve, evacuate, charge, test", [80, 20, 0, 0, -28], 72),
        (valve, "recover, replace expansion-valve, charge", [0, 0, 0, 0, 0], 0),
        (valve, "recover, replace expansion-valve, evacuate, charge 400", [0, 0, 0, 0, 0], 0),
        ("plant low-charge", "recover, replace drier, evacuate, charge", [80, 0, -15, 0, 0], 65),
    ] {
        let mut student = Student::given(&rogue, fault);
        assert_eq!(
            student.does(steps).points(),
            (lines.into(), points),
            "{fault}: {steps}: {:?}",
            student.outcome()
        );
    }
}

#[test]
fn what_leaks_is_the_student_s_only_once_they_have_charged_it() {
    let rogue = setting("rogue-2015", Tools::ALL);
    let mut student = Student::given(&rogue, "plant refrigerant-leak severity=0.01");
    assert_eq!(student.does("wait 30, recover").outcome().vented_g, 0.0);
    let outcome = student.does("charge, wait 30").outcome();
    assert!(outcome.vented_g > 20.0 && !outcome.is_repaired(), "{outcome:?}");
}

#[test]
fn a_fault_that_the_instructor_adds_costs_nothing_for_the_work_before_but_needs_a_new_proof() {
    let rogue = setting("rogue-2015", Tools::ALL);
    let recharge = "recover, evacuate, charge";
    for (dealt, repair, added, second_repair) in [
        ("ipdm ac-relay-open", "replace ac-relay", "ipdm ac-relay-open", "replace ac-relay"),
        (
            "ipdm ac-fuse-blown",
            "replace ac-fuse",
            "ipdm clutch-wire-shorted",
            "mend clutch-wire, replace ac-fuse",
        ),
        (
            "plant low-charge",
            recharge,
            "plant refrigerant-leak",
            "recover, replace condenser, evacuate, charge",
        ),
    ] {
        let mut student = Student::given(&rogue, dealt);
        assert!(student.does(repair).does("test").outcome().is_proved());
        student.examiner.note_new_fault(&student.car, &rogue.vehicle);
        afflict(&mut student.car, &parse_fault(added, &rogue.vehicle).unwrap()).unwrap();
        assert!(!student.does("wait 2").outcome().has_passed_test, "{added}");
        let outcome = student.does(second_repair).does("test").outcome();
        assert!(
            outcome.is_proved() && outcome.wasted.is_empty() && outcome.vented_g == 0.0,
            "{added}: {outcome:?}"
        );
    }
}

/// The cooling fan may stay at the speed that the heat has brought it to.
#[test]
fn a_repaired_car_passes_its_test_after_a_soak_in_the_sun() {
    for (vehicle, ambient_c) in [("altima-2014", 35.0), ("reference", 30.0)] {
        let weather = Weather { ambient_c, ..Weather::default() };
        let setting = Setting::new(&Vehicle::builtin(vehicle).unwrap(), weather, Tools::ALL);
        let mut student = Student::given(&setting, "ipdm ac-fuse-blown");
        student
            .does("driver.ignition=run, driver.speed_kph=100, wait 10, replace ac-fuse, driver.ignition=off");
        student.does(&format!("plant.cabin_c={0}, plant.evaporator_c={0}, test", ambient_c + 18.0));
        assert!(student.outcome().is_proved(), "{vehicle}");
    }
}

#[test]
fn whatever_was_done_with_the_controls_a_repaired_car_passes_its_test() {
    let ways = [
        "driver.ignition=run, driver.speed_kph=120, wait 10",
        "driver.ignition=run, panel.temp_c=32, panel.mode=foot, env.sun_wm2=1000, wait 20",
        "driver.ignition=run, panel.fan=1, wait 15",
        "plant.cabin_c=50, plant.evaporator_c=50",
        "test, spray",
    ];
    for (seed, vehicle) in (0..).zip(Vehicle::builtin_ids()) {
        let (setting, mut dice) = (setting(vehicle, Tools::ALL), Dice::new(seed, []));
        let [before, after] = [(); 2].map(|()| dice.pick(&ways).unwrap());
        let steps = format!("{before}, replace ac-fuse, {after}, test");
        assert!(
            Student::given(&setting, "ipdm ac-fuse-blown").does(&steps).outcome().is_proved(),
            "{vehicle}: {steps}"
        );
    }
}
