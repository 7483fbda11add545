//! How texts and JSON cross: both as JavaScript's strings.
#![expect(unsafe_code, reason = "napi's conversion traits are unsafe, and these only pass their arguments on")]

use napi::{
    ValueType,
    bindgen_prelude::{FromNapiValue, ToNapiValue, TypeName, Utf16String, ValidateNapiValue},
    sys::{napi_env, napi_value},
};

use crate::{
    Error,
    text::{Json, Utf16},
};

macro_rules! crosses_as_string {
    ($own:ty, $napi:ty, $from:expr, $to:expr) => {
        impl TypeName for $own {
            fn type_name() -> &'static str {
                "String"
            }

            fn value_type() -> ValueType {
                ValueType::String
            }
        }

        impl ValidateNapiValue for $own {}

        impl FromNapiValue for $own {
            unsafe fn from_napi_value(env: napi_env, value: napi_value) -> napi::Result<Self> {
                // SAFETY: the caller vouches for `env` and `value`.
                $from(unsafe { <$napi>::from_napi_value(env, value) }?)
            }
        }

        impl ToNapiValue for $own {
            unsafe fn to_napi_value(env: napi_env, value: Self) -> napi::Result<napi_value> {
                // SAFETY: the caller vouches for `env`.
                unsafe { <$napi>::to_napi_value(env, $to(value)) }
            }
        }
    };
}

crosses_as_string!(Utf16, Utf16String, |text: Utf16String| Ok(Utf16(text.to_vec())), |text: Utf16| text.0.into());
crosses_as_string!(Json, String, |text: String| parse(&text), |json: Json| json.0.to_string());

fn parse(text: &str) -> napi::Result<Json> {
    Ok(Json(serde_json::from_str(text).map_err(|error| Error::Argument(format!("this is no JSON: {error}")))?))
}
