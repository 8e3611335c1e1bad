//! The programs that a problem has beside its solution.

use local_judge::Role;

#[derive(Clone, Copy)]
pub enum Helper {
    Checker,
    Interactor,
    Generator,
    Reference,
}

impl Helper {
    /// It is also the key that names such a program.
    pub fn name(self) -> &'static str {
        match self {
            Helper::Checker => "checker",
            Helper::Interactor => "interactor",
            Helper::Generator => "generator",
            Helper::Reference => "reference",
        }
    }

    pub fn skeleton(self) -> &'static str {
        match self {
            Helper::Checker => include_str!("../../templates/checker.rs"),
            Helper::Interactor => include_str!("../../templates/interactor.rs"),
            Helper::Generator => include_str!("../../templates/generator.rs"),
            Helper::Reference => include_str!("../../templates/reference.rs"),
        }
    }
}

impl From<Role> for Helper {
    fn from(role: Role) -> Helper {
        match role {
            Role::Checker => Helper::Checker,
            Role::Interactor => Helper::Interactor,
        }
    }
}
