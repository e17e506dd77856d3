//! The forms that texts must have.

#[derive(Clone, Copy)]
pub struct Form {
    pub pattern: &'static str,
    pub longest: i64,
    /// Completes "it must be".
    words: &'static str,
}

pub const LABEL_KEY: Form = Form {
    pattern: r"^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$",
    longest: 317,
    words: "like a label's key, such as region or example.com/tier",
};

pub const LABEL_KEY_OR_NONE: Form = Form {
    pattern: r"^(([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?$",
    ..LABEL_KEY
};

pub const LABEL_VALUE: Form = Form {
    pattern: r"^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$",
    longest: 63,
    words: "like a label's value: letters and digits, with dashes, dots or underscores between them",
};

pub const MEMBER_NAME: Form = Form {
    pattern: r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$",
    longest: 63,
    words: "a MemberCluster's name: small letters and digits, with dashes or dots between them",
};

pub const PROPERTY_NAME: Form = Form {
    pattern: r"^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?(/[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)*$",
    longest: 1024,
    words: "a property's name, such as kubernetes-fleet.io/node-count",
};

pub const QUANTITY: Form = Form {
    pattern: r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?1?[0-9])?$",
    longest: 32,
    words: "a quantity, such as \"4\", 500m or 16Gi",
};

pub const ROLLOUT_BOUND: Form =
    Form { pattern: r"^((100|[0-9]{1,2})%|[0-9]+)$", longest: 9, words: "a number, or a percentage from 0% to 100%" };

pub const BUDGET: Form = Form {
    pattern: r"^(100|[0-9]{1,2})%$",
    longest: 4,
    words: "a number without quotes, or a percentage from 0% to 100%",
};

pub const CONCURRENCY: Form = Form {
    pattern: r"^(100|[1-9][0-9]?)%$",
    longest: 4,
    words: "a number without quotes, or a percentage from 1% to 100%",
};

pub const STAGE_NAME: Form = Form { pattern: r"^[a-z0-9]+$", longest: 63, words: "small letters and digits alone" };

pub const WAIT_TIME: Form = Form {
    pattern: r"^((0|[1-9][0-9]{0,8})(\.[0-9]{1,9})?[hms])+$",
    longest: 64,
    words: "a time in h, m and s, such as 1h30m",
};

const ALL: [Form; 11] = [
    LABEL_KEY,
    LABEL_KEY_OR_NONE,
    LABEL_VALUE,
    MEMBER_NAME,
    PROPERTY_NAME,
    QUANTITY,
    ROLLOUT_BOUND,
    BUDGET,
    CONCURRENCY,
    STAGE_NAME,
    WAIT_TIME,
];

/// What a pattern of the CRDs asks for, to complete "it must be".
pub fn words_for(pattern: &str) -> Option<&'static str> {
    ALL.iter().find(|form| form.pattern == pattern).map(|form| form.words)
}
